/* The cache file, whose format is in docs/tuning.md. Readers take no lock, since a writer replaces
 * the whole file by renaming. Writers take turns, so that none loses another's entry. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../core/file.h"
#include "cache.h"

#define HEADING "cube-tuning "

enum { FORMAT_VERSION = 1, MOST_ENTRIES = 4096, CHECKSUM_DIGITS = 8 };

/* A writer that has been stopped must not hold up the others for good. */
enum { LOCK_ATTEMPTS = 5000, MICROSECONDS_BETWEEN_ATTEMPTS = 1000 };

typedef struct path {
    char chars[PATH_MAX];
} path;

/* A FIFO or a device in the file's place is neither read nor replaced. */
static FILE *open_cache(const path *name) {
    struct stat facts;
    FILE *file = cube__open_to_read(name->chars);
    if (!file || (fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode)))
        return file;
    (void)fclose(file);
    errno = EINVAL;
    return NULL;
}

/* 32-bit FNV-1a. */
static uint32_t checksum(const char *characters) {
    uint32_t hash = 0x811c9dc5U;
    for (; *characters; characters++)
        hash = (hash ^ (unsigned char)*characters) * 0x01000193U;
    return hash;
}

static bool read_line(FILE *file, text *line) {
    if (!fgets(line->chars, sizeof line->chars, file))
        return false;
    line->chars[strcspn(line->chars, "\r\n")] = '\0';
    return true;
}

/* Reads the first line. 0 means that this is no cache file. */
static unsigned long read_version(FILE *file) {
    text line;
    if (!read_line(file, &line) || strncmp(line.chars, HEADING, strlen(HEADING)) != 0)
        return 0;
    return strtoul(line.chars + strlen(HEADING), NULL, 10);
}

static bool parse_entry(const char *line, file_entry *entry) {
    char *rest;
    const unsigned long sum = strtoul(line, &rest, 16);
    if (rest != line + CHECKSUM_DIGITS || *rest != ' ' || sum != checksum(rest + 1))
        return false;
    *entry = (file_entry){.key = strtoull(rest, &rest, 16)};
    entry->nanoseconds = strtoull(rest, &rest, 10);
    if (*rest != ' ')
        return false;
    rest += 1 + strcspn(rest + 1, " "); /* the kernel's name */
    while (*rest == ' ' && entry->config.rank < CUBE__MAX_CONSTANTS)
        entry->config.extents[entry->config.rank++] = (size_t)strtoll(rest, &rest, 10);
    return *rest == '\0';
}

/* Passes over damaged lines. */
static bool next_entry(FILE *file, text *line, file_entry *entry) {
    while (read_line(file, line))
        if (parse_entry(line->chars, entry))
            return true;
    return false;
}

bool cube__read_entry(uint64_t key, file_entry *entry) {
    path name;
    text line;
    FILE *file = cube__cache_path(name.chars, "tuning") ? open_cache(&name) : NULL;
    if (!file)
        return false;
    bool found = false;
    if (read_version(file) == FORMAT_VERSION)
        while (!found && next_entry(file, &line, entry))
            found = entry->key == key;
    (void)fclose(file);
    return found;
}

/* Copies the newest entries, leaving room for the one with this key. */
static bool copy_others(FILE *to, FILE *from, uint64_t key) {
    const long start = ftell(from);
    text line;
    file_entry entry;
    size_t left = 0;
    while (next_entry(from, &line, &entry))
        left += entry.key != key;
    if (fseek(from, start, SEEK_SET) != 0)
        return false;
    while (next_entry(from, &line, &entry))
        if (entry.key != key && left-- < MOST_ENTRIES)
            (void)fprintf(to, "%s\n", line.chars);
    return !ferror(from);
}

static void print_entry(FILE *file, const file_entry *entry, const char *kernel_name) {
    text line = {""};
    cube__append(&line, "%016" PRIx64 " %" PRIu64 " %.100s", entry->key, entry->nanoseconds,
                 kernel_name);
    for (size_t i = 0; i < entry->config.rank; i++)
        cube__append(&line, " %lld", (long long)entry->config.extents[i]);
    (void)fprintf(file, "%08" PRIx32 " %s\n", checksum(line.chars), line.chars);
}

/* `old` is null, or open at its first entry. */
static void replace_file(const path *name, FILE *old, const file_entry *entry,
                         const char *kernel_name) {
    path draft;
    if (!cube__cache_path(draft.chars, "tuning.new"))
        return;
    (void)unlink(draft.chars);
    FILE *file = fopen(draft.chars, "wxe");
    if (!file)
        return;
    (void)fprintf(file, HEADING "%d\n", FORMAT_VERSION);
    const bool copied = !old || copy_others(file, old, entry->key);
    print_entry(file, entry, kernel_name);
    const bool written = copied && !ferror(file);
    if (fclose(file) != 0 || !written || rename(draft.chars, name->chars) != 0)
        (void)unlink(draft.chars);
}

static void update_file(const path *name, const file_entry *entry, const char *kernel_name) {
    FILE *old = open_cache(name);
    if (!old) {
        if (errno == ENOENT)
            replace_file(name, NULL, entry, kernel_name);
        return;
    }
    const unsigned long version = read_version(old);
    if (version <= FORMAT_VERSION && !ferror(old))
        replace_file(name, version == FORMAT_VERSION ? old : NULL, entry, kernel_name);
    (void)fclose(old);
}

static bool take_turn(int lock) {
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            break;
        (void)usleep(MICROSECONDS_BETWEEN_ATTEMPTS);
    }
    return false;
}

void cube__write_entry(const file_entry *entry, const char *kernel_name) {
    path name;
    path lock_name;
    if (!cube__cache_path(name.chars, "tuning") ||
        !cube__cache_path(lock_name.chars, "tuning.lock"))
        return;
    cube__make_folders(name.chars);
    const int lock = open(lock_name.chars, O_RDWR | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
    if (lock < 0)
        return;
    if (take_turn(lock)) {
        update_file(&name, entry, kernel_name);
        /* Closing is not enough if another thread has forked meanwhile. */
        (void)flock(lock, LOCK_UN);
    }
    (void)close(lock);
}
