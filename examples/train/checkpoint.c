/* Each file of a checkpoint is written under another name, and renamed once it is on the disk. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "train.h"

/* The start of a state file, in little-endian order. After it come the master weights, the momentum
 * and the variance, each `count` of f32. */
typedef struct state_header {
    char magic[8]; /* "cubestat" */
    u32 version;   /* 1 */
    u32 step;
    u64 run, count;
} state_header;

enum { CHUNK = 1 << 20 };

/* Between a file and a tensor. */
static cube_status move(cube_client *client, FILE *file, cube_tensor tensor, bool saves) {
    static f32 host[CHUNK];
    for (size_t at = 0; at < tensor.shape[0]; at += CHUNK) {
        const cube_tensor part = cube_slice(tensor, 0, at, cube_min(at + CHUNK, tensor.shape[0]));
        const size_t bytes = part.shape[0] * sizeof(f32);
        if (saves)
            CUBE_TRY(cube_read(client, part, host, bytes));
        if ((saves ? fwrite(host, 1, bytes, file) : fread(host, 1, bytes, file)) != bytes)
            return INVALID("%s", ferror(file) ? strerror(errno) : "it is truncated");
        if (!saves)
            CUBE_TRY(cube_write(client, part, host, bytes));
    }
    return CUBE_OK;
}

static cube_status move_state(const trainer *self, FILE *file, bool saves) {
    CUBE_TRY(move(self->client, file, self->master, saves));
    CUBE_TRY(move(self->client, file, self->momentum, saves));
    return move(self->client, file, self->variance, saves);
}

/* An error in a header stays with the file, and shows at the end. */
static cube_status write_weights(const trainer *self, FILE *file) {
    const gpt2 *model = &self->weights;
    (void)fwrite(&model->sizes, sizeof model->sizes, 1, file);
    (void)fwrite(model->offsets, sizeof(u32), model->sizes.vocabulary + 1, file);
    (void)fwrite(model->text, 1, model->sizes.text_bytes, file);
    return move(self->client, file, self->master, true);
}

static cube_status write_state(const trainer *self, FILE *file, u64 run) {
    const state_header header = {"cubestat", 1, self->step, run, self->master.shape[0]};
    (void)fwrite(&header, sizeof header, 1, file);
    return move_state(self, file, true);
}

static cube_status replace(const trainer *self, const char *path, const u64 *run) {
    char unfinished[PATH_MAX + 16];
    (void)snprintf(unfinished, sizeof unfinished, "%s.tmp", path);
    FILE *file = fopen(unfinished, "wb");
    if (!file)
        return failed_on(unfinished);
    cube_status status = run ? write_state(self, file, *run) : write_weights(self, file);
    if (status != CUBE_OK)
        status = cube_fail(status, "%s: %s", unfinished, cube_last_error());
    else if (fflush(file) != 0 || ferror(file) || fsync(fileno(file)) != 0)
        status = failed_on(unfinished);
    if ((fclose(file) != 0 || (status == CUBE_OK && rename(unfinished, path) != 0)) &&
        status == CUBE_OK)
        status = failed_on(path);
    if (status != CUBE_OK)
        (void)remove(unfinished);
    return status;
}

cube_status checkpoint_save(const trainer *self, const char *path, u64 run) {
    char state[PATH_MAX + 8];
    (void)snprintf(state, sizeof state, "%s.state", path);
    CUBE_TRY(replace(self, state, &run));
    return replace(self, path, NULL);
}

static cube_status read_state(trainer *self, FILE *file, u64 run) {
    state_header header;
    struct stat facts;
    if (fread(&header, sizeof header, 1, file) != 1 || memcmp(header.magic, "cubestat", 8) != 0)
        return INVALID("it is no state of this trainer");
    if (header.version != 1)
        return cube_fail(CUBE_ERROR_UNSUPPORTED, "it has version %u, not 1", header.version);
    if (header.run != run || header.count != self->master.shape[0])
        return INVALID("it is from other weights, text or settings; name another checkpoint");
    const size_t needed = sizeof header + 3 * sizeof(f32) * header.count;
    if (fstat(fileno(file), &facts) == 0 && (size_t)facts.st_size != needed)
        return INVALID("it has %zu bytes, and its model needs %zu", (size_t)facts.st_size, needed);
    self->step = header.step;
    CUBE_TRY(move_state(self, file, false));
    return cube_copy(self->client, self->working, self->master);
}

cube_status checkpoint_resume(trainer *self, const char *path, u64 run) {
    char state[PATH_MAX + 8];
    (void)snprintf(state, sizeof state, "%s.state", path);
    FILE *file = fopen(state, "rb");
    if (!file && errno != ENOENT)
        return failed_on(state);
    if (!file)
        return access(path, F_OK) != 0
                   ? CUBE_OK
                   : INVALID("%s exists, and has no state to go on from; name another checkpoint",
                             path);
    const cube_status status = read_state(self, file, run);
    (void)fclose(file);
    if (status != CUBE_OK)
        return cube_fail(status, "%s: %s", state, cube_last_error());
    /* The run may have been killed between its two files. */
    return replace(self, path, NULL);
}
