# shellcheck shell=bash disable=SC2154
# Part of run.sh: kernels and helpers in several files and libraries.

# calls_across_files COMPILER FLAGS...
calls_across_files() {
    "$1" "$checkout"/tests/programs/apart_{kernels,helpers}.c "${@:2}" -o apart && prints '^verified$' ./apart
}

# Two libraries each have a kernel `mark`, and launch it from another of their files. The program
# has none, and gets the first.
launches_its_own() {
    local number
    echo 'cube_kernel(mark, cube_out(u32, y)) { cube_store(y, 0, NUMBER); }' >mark.c
    cat >launcher.c <<'END'
cube_extern(mark);
u32 ENTRY(cube_client *c) {
    cube_tensor y;
    u32 number;
    CUBE_CHECK(cube_zeros(c, &y, CUBE_U32, cube_shape(1)));
    CUBE_CHECK(cube_launch(c, mark, cube_grid(cube_xyz(1), cube_xyz(1)), y));
    CUBE_CHECK(cube_read(c, y, &number, sizeof number));
    return number;
}
END
    cat >marks.c <<'END'
u32 mark1(cube_client *), mark2(cube_client *), mark0(cube_client *);
int main(void) {
    cube_client *c;
    CUBE_CHECK(cube_open(&c, "cpu"));
    printf("%u %u %u\n", mark1(c), mark2(c), mark0(c));
}
END
    for number in 1 2; do
        "$@" -include cube/cube.h -fPIC -shared -DNUMBER=$number -DENTRY=mark$number mark.c launcher.c \
            "${flags[@]}" -o "libmark$number.so" || return
    done
    "$@" -include cube/cube.h -DENTRY=mark0 marks.c launcher.c ./libmark{1,2}.so "${flags[@]}" -o marks &&
        prints '^1 2 1$' ./marks
}

for compiler in gcc clang; do
    for level in -O0 -O2; do
        check_with $compiler "a helper in another file, $compiler $level" calls_across_files $compiler $level "${flags[@]}"
    done
    check_with $compiler "a helper in another file, $compiler's simulator" \
        calls_across_files $compiler -O1 "${sim_flags[@]}"
    check_with $compiler "one kernel's name in two libraries, $compiler" launches_its_own $compiler -O2
done
