# Usage: awk -f reference.awk HEADER... PAGE..., with paths from the root of the tree.
# The two reference pages are an index: a line links to headers, and to the pages that document them.
# Fails unless every public header is in the index, each of its functions, macros and types is named
# outside the samples of a page that its line links to, and no page names what the headers lack.
# A macro that ends in _X, _Y or _Z is covered by its flat form.

BEGIN {
    # Words that look like public names: variables of the environment, and parts of messages.
    collect("CUBE_DEVICE CUBE_THREADS CUBE_SEED CUBE_SIMD CUBE_SYNC CUBE_PROFILE CUBE_COMM_CHECKED " \
            "CUBE_CACHE_MB CUBE_PORTABLE CUBE_OPENCL cube_target_kernels cube_deny_checks_but_a_bounds_check_is_left", known)
}

# Notes the public names in a text as set[NAME] = the current file. A prefix such as cube_block_ is none.
function collect(text, set,    name) {
    while (match(text, /[A-Za-z0-9_]+/)) {
        name = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        if (name ~ /^(cube_[a-z]|CUBE_[A-Z])/ && name !~ /_$/) set[name] = FILENAME
    }
}

function read_index_line(line,    rest, header) {
    for (rest = line; match(rest, /include\/cube\/[a-z0-9_\/]+\.h/); rest = substr(rest, RSTART + RLENGTH)) {
        header = substr(rest, RSTART, RLENGTH)
        index_line[header] = line
    }
}

function read_prose(line,    names, name) {
    gsub(/\]\([^) ]*\)/, "", line)
    collect(line, names)
    for (name in names) {
        named[name] = FILENAME
        named_on[name, FILENAME]
    }
}

function is_documented(name, header,    rest) {
    for (rest = index_line[header]; match(rest, /\([a-z-]+\.md/); rest = substr(rest, RSTART + RLENGTH))
        if ((name, "docs/" substr(rest, RSTART + 1, RLENGTH - 1)) in named_on) return 1
    return 0
}

function complain(problem) {
    print problem
    failed = 1
}

FILENAME ~ /\.md$/ {
    if (/^```/) in_sample = !in_sample
    else if (FILENAME ~ /^docs\/reference/) read_index_line($0)
    else if (!in_sample) read_prose($0)
    next
}

# Constants and types may come from private headers too.
{ collect($0, mentioned) }
/^typedef (struct|enum) / { collect($3, types) }
FILENAME ~ /\/detail\// { next }

{ headers[FILENAME] }
/^typedef / { sub(/[{;].*/, ""); collect($NF, required) }
/^#define / { sub(/\(.*/, "", $2); if ($2 !~ /_[HXYZ]$/) collect($2, required) }
/^(CUBE__API|CUBE__INLINE|static inline) / {
    gsub(/cube_vec\([^)]*\)|__attribute__\(.*\)\)\)/, "")
    sub(/\(.*/, "")
    collect($NF, required)
}

END {
    for (header in headers)
        if (!(header in index_line)) complain("the reference pages lack " header)
    for (name in required)
        if (!is_documented(name, required[name]))
            complain(name " is on no page that the reference gives for " required[name])
    for (name in types)
        if (!(name in required || name in named)) complain("no page names the type " name)
    for (name in named)
        if (!(name in required || name in types || name in known || (name ~ /^CUBE/ && name in mentioned)))
            complain(named[name] " names " name ", which the headers lack")
    exit failed
}
