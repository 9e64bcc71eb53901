/* The cache's files, whose format is in docs/compiling.md. Each is renamed into place whole, so
 * processes need no lock. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../core/environment.h"
#include "../core/file.h"
#include "compile.h"

enum { DEFAULT_MEGABYTES = 1024, KEY_DIGITS = 32 };

typedef struct heading {
    char magic[16];
    digest request, contents;
    uint64_t includes_size, code_size; /* the first counts a zero at its end */
} heading;

static const char magic[16] = "cube-compiled 1";

/* It holds code, so no one else but root may have been able to write it. */
static bool is_private(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && (facts.st_uid == geteuid() || facts.st_uid == 0) &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

static bool find_folder(char *folder, const compile_request *request) {
    return !request->options->memory_only &&
           cube__cache_path(folder, request->of_driver ? "opencl-1/" : "compiled-1/");
}

static text entry_name(const compile_request *request, const compiler *with) {
    text name = {""};
    cube__append(&name, "%016" PRIx64 "%016" PRIx64 "-%016" PRIx64, request->key.words[0],
                 request->key.words[1], with->identity.words[0]);
    return name;
}

static digest digest_of(const compiled *made) {
    digest sum = cube__digest_of(made->code, made->size);
    cube__digest_text(&sum, made->includes);
    return sum;
}

static bool unpack(char *bytes, size_t size, const compile_request *request, compiled *found) {
    heading head;
    if (size < sizeof head)
        return false;
    memcpy(&head, bytes, sizeof head);
    size -= sizeof head;
    char *includes = bytes + sizeof head;
    if (memcmp(head.magic, magic, sizeof magic) != 0 ||
        !cube__same_digest(head.request, request->key) || head.includes_size > size ||
        head.code_size != size - head.includes_size || strlen(includes) + 1 != head.includes_size)
        return false;
    *found = (compiled){includes + head.includes_size, includes, head.code_size};
    return cube__same_digest(digest_of(found), head.contents);
}

static bool read_entry(const char *folder, const char *name, const compile_request *request,
                       const compiler *with, compiled *found) {
    char path[2 * PATH_MAX];
    size_t size;
    compiled inside;
    (void)snprintf(path, sizeof path, "%s%s", folder, name);
    char *bytes = is_private(path) ? cube__read_whole(path, &size) : NULL;
    if (!bytes || !unpack(bytes, size, request, &inside) ||
        !cube__includes_stand(inside.includes, request, with->path[0]) ||
        !(found->includes = strdup(inside.includes))) {
        free(bytes);
        return false;
    }
    found->code = memmove(bytes, inside.code, found->size = inside.size);
    (void)utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

bool cube__read_cache(const compile_request *request, const compiler *with, compiled *found) {
    char folder[PATH_MAX];
    const text name = entry_name(request, with);
    if (!find_folder(folder, request) || !is_private(folder))
        return false;
    if (with->path[0])
        return read_entry(folder, name.chars, request, with, found);
    DIR *listing = opendir(folder);
    bool is_found = false;
    for (const struct dirent *each; listing && !is_found && (each = readdir(listing));)
        is_found = strncmp(each->d_name, name.chars, KEY_DIGITS) == 0 &&
                   read_entry(folder, each->d_name, request, with, found);
    if (listing)
        (void)closedir(listing);
    return is_found;
}

typedef struct stored {
    double used;
    uint64_t size;
    char name[NAME_MAX + 1];
} stored;

static int newest_first(const void *a, const void *b) {
    const double one = ((const stored *)a)->used, other = ((const stored *)b)->used;
    return (one < other) - (one > other);
}

/* Removes the files that were used longest ago. */
static void trim(const char *folder, uint64_t most_bytes) {
    DIR *listing = opendir(folder);
    stored *files = NULL;
    size_t count = 0, room = 0;
    for (const struct dirent *each; listing && (each = readdir(listing));) {
        struct stat facts;
        if (fstatat(dirfd(listing), each->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(facts.st_mode))
            continue;
        stored *grown =
            count < room ? files : realloc(files, (room = 2 * room + 64) * sizeof *files);
        if (!grown)
            break;
        files = grown;
        files[count] = (stored){(double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec,
                                (uint64_t)facts.st_size, ""};
        (void)snprintf(files[count++].name, sizeof files->name, "%s", each->d_name);
    }
    if (count)
        qsort(files, count, sizeof *files, newest_first);
    for (uint64_t i = 0, total = 0; i < count; i++)
        if ((total += files[i].size) > most_bytes)
            (void)unlinkat(dirfd(listing), files[i].name, 0);
    if (listing)
        (void)closedir(listing);
    free(files);
}

static bool write_entry(int descriptor, const compile_request *request, const compiled *made) {
    heading head = {"", request->key, digest_of(made), strlen(made->includes) + 1, made->size};
    memcpy(head.magic, magic, sizeof magic);
    FILE *file = fdopen(descriptor, "w");
    const bool written = file && fwrite(&head, sizeof head, 1, file) &&
                         fwrite(made->includes, head.includes_size, 1, file) &&
                         fwrite(made->code, made->size, 1, file);
    return (file ? fclose(file) : close(descriptor)) == 0 && written;
}

/* Of the troubles with the cache, only a full disk is an error. */
cube_status cube__write_cache(const compile_request *request, const compiler *with,
                              const compiled *made) {
    char folder[PATH_MAX], unfinished[PATH_MAX + 16], path[2 * PATH_MAX];
    uint64_t megabytes = DEFAULT_MEGABYTES;
    TRY(cube__read_setting("CUBE_CACHE_MB", 0, 1 << 30, &megabytes));
    if (!made->includes || !find_folder(folder, request))
        return CUBE_OK;
    cube__make_folders(folder);
    if (!is_private(folder))
        return CUBE_OK;
    (void)snprintf(unfinished, sizeof unfinished, "%snew-XXXXXX", folder);
    (void)snprintf(path, sizeof path, "%s%s", folder, entry_name(request, with).chars);
    const int descriptor = mkostemp(unfinished, O_CLOEXEC);
    if (descriptor >= 0 && write_entry(descriptor, request, made) &&
        rename(unfinished, path) == 0) {
        trim(folder, megabytes << 20);
        return CUBE_OK;
    }
    const cube_status status = cube__within("the cache", cube__file_failure(folder));
    if (descriptor >= 0)
        (void)unlink(unfinished);
    return status == CUBE_ERROR_MEMORY ? status : CUBE_OK;
}
