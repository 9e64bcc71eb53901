/* The headers that this libcube was built with, so that compiling needs no installation. The
 * Makefile packs them: a string that identifies them, and then for each file a string of its size
 * and name, and its bytes. */
#include <errno.h>

#include "../core/file.h"
#include "compile.h"

__asm__(".pushsection .rodata; .hidden cube__packed_headers; .globl cube__packed_headers\n"
        "cube__packed_headers: .incbin \"packed-headers\"; .byte 0; .popsection");
extern const char cube__packed_headers[];

const char *cube__headers_identity(void) {
    return cube__packed_headers;
}

cube_status cube__file_failure(const char *path) {
    const bool is_full = errno == ENOMEM || errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return FAIL(is_full ? CUBE_ERROR_MEMORY : CUBE_ERROR_INVALID, "%s: %s", path,
                errno == EISDIR ? "it is not a regular file" : strerror(errno));
}

cube_status cube__write_file(const char *folder, const char *name, const char *bytes, size_t size) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    if (!file && errno == ENOENT) {
        cube__make_folders(path);
        file = fopen(path, "we");
    }
    const bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && fclose(file) != 0) || !written ? cube__file_failure(path) : CUBE_OK;
}

bool cube__next_packed(packed_file *file) {
    const char *line = file->next + (file->name ? 0 : strlen(file->next) + 1);
    char *space;
    if (!*line)
        return false;
    const size_t size = strtoul(line, &space, 10);
    file->name = space + 1;
    file->bytes = line + strlen(line) + 1;
    file->next = file->bytes + size;
    return true;
}

cube_status cube__unpack(const char *folder, const char *files) {
    for (packed_file file = {.next = files}; files && cube__next_packed(&file);)
        TRY(cube__write_file(folder, file.name, file.bytes, (size_t)(file.next - file.bytes)));
    return CUBE_OK;
}

cube_status cube__unpack_headers(const char *folder) {
    return cube__unpack(folder, cube__packed_headers);
}
