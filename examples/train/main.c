/* Fine-tunes GPT-2 on a file of tokens, and shows the loss. */
#include <libgen.h>
#include <unistd.h>

#include "train.h"

static const char usage[] =
    "Usage: train [-n STEPS] [-b BATCH] [-l LENGTH] [-r RATE] [-t f32|bf16] [-c EVERY] [-g FILE]\n"
    "             WEIGHTS TOKENS [CHECKPOINT]\n"
    "  -n  the step to stop after; 100\n"
    "  -b  sequences in a step; 4\n"
    "  -l  tokens in a sequence; 128\n"
    "  -r  the learning rate, which the first 10 steps rise to; 1e-4\n"
    "  -t  the dtype; bf16 on a GPU, and else f32\n"
    "  -c  save the checkpoint every so many steps, and at the end; 50\n"
    "  -g  write the last step's gradient to this file, as f32\n"
    "TOKENS holds numbers, as from prepare.py --text. A run goes on from its CHECKPOINT.\n"
    "CUBE_DEVICE picks the device.\n";

static struct {
    size_t steps, batch, length, every;
    double rate;
    const char *dtype, *gradient, *checkpoint;
} asked = {100, 4, 128, 50, .rate = 1e-4};

typedef struct text {
    u32 *tokens;
    size_t count;
    i64 *inputs;   /* a step's */
    size_t *first; /* for each token of the vocabulary, its first row in a step */
} text;

static cube_status read_option(int letter) {
    if (letter == 'n' || letter == 'c')
        return read_number(letter == 'n' ? &asked.steps : &asked.every, "a count of steps", optarg,
                           1, INT32_MAX);
    if (letter == 'b' || letter == 'l')
        return read_number(letter == 'b' ? &asked.batch : &asked.length,
                           letter == 'b' ? "the batch" : "the length", optarg, 1, 1 << 20);
    if (letter == 'r')
        return read_real(&asked.rate, "the rate", optarg);
    if (letter == '?')
        return INVALID("\n%s", usage);
    *(letter == 't' ? &asked.dtype : &asked.gradient) = optarg;
    return letter == 'g' || !strcmp(optarg, "f32") || !strcmp(optarg, "bf16")
               ? CUBE_OK
               : INVALID("the dtype is '%s'; use f32 or bf16", optarg);
}

static cube_status read_tokens(text *from, FILE *file, size_t vocabulary) {
    char word[32];
    for (size_t room = 0, token; fscanf(file, "%31s", word) == 1;) {
        CUBE_TRY(read_number(&token, "a token", word, 0, vocabulary - 1));
        u32 *grown = from->count < room
                         ? from->tokens
                         : realloc(from->tokens, (room = 2 * room + 4096) * sizeof(u32));
        if (!grown)
            return out_of_memory();
        (from->tokens = grown)[from->count++] = (u32)token;
    }
    return ferror(file) ? INVALID("%s", strerror(errno)) : CUBE_OK;
}

static cube_status load_text(text *from, const char *path, size_t vocabulary) {
    FILE *file = fopen(path, "r");
    if (!file)
        return failed_on(path);
    const cube_status status = read_tokens(from, file, vocabulary);
    (void)fclose(file);
    if (status != CUBE_OK)
        return cube_fail(status, "%s: %s", path, cube_last_error());
    if (from->count <= asked.length)
        return INVALID("the text has %zu tokens, but sequences of %zu need one more than that",
                       from->count, asked.length);
    from->inputs = calloc(INPUTS * asked.batch * asked.length, sizeof *from->inputs);
    from->first = calloc(vocabulary, sizeof *from->first);
    return from->inputs && from->first ? CUBE_OK : out_of_memory();
}

/* Where a sequence begins depends on its step and its place alone, so a resumed run has the same.
 */
static cube_status draw_batch(const trainer *self, const text *from) {
    const size_t rows = self->batch * self->length;
    i64 *const links = from->inputs + LINKS * rows;
    memset(from->first, 0, self->weights.sizes.vocabulary * sizeof *from->first);
    for (size_t sequence = self->batch; sequence-- > 0;) {
        const u64 drawn = (self->step * self->batch + sequence) * 0x9e3779b97f4a7c15U;
        const u32 *tokens = from->tokens + cube_mul_hi(drawn, (u64)(from->count - self->length));
        for (size_t i = self->length; i-- > 0;) {
            const size_t row = sequence * self->length + i, next = from->first[tokens[i]];
            from->inputs[TOKENS * rows + row] = tokens[i];
            from->inputs[LABELS * rows + row] = tokens[i + 1];
            links[next] -= next != 0;
            links[row] = 2 * (i64)next + 1;
            from->first[tokens[i]] = row;
        }
    }
    return cube_write(self->client, self->inputs, from->inputs, INPUTS * rows * sizeof(i64));
}

/* A hash of all that the losses depend on, but the device. */
static cube_status identify_run(u64 *run, const trainer *self, const text *from) {
    cube_tensor sum;
    CUBE_TRY(cube_empty(self->client, &sum, CUBE_U64, cube_shape()));
    CUBE_TRY(cube_reduce(self->client, sum, cube_reinterpret(self->master, CUBE_U32), CUBE_SUM, 0));
    CUBE_TRY(cube_read(self->client, sum, run, sizeof *run));
    const u64 settings[] = {self->batch, self->length, self->working.dtype,
                            cube_bitcast(u64, asked.rate)};
    for (size_t i = 0; i < 4 + from->count; i++)
        *run =
            (*run ^ *run >> 32 ^ (i < 4 ? settings[i] : from->tokens[i - 4])) * 0x9e3779b97f4a7c15U;
    return CUBE_OK;
}

static cube_status take_step(trainer *self, const text *from) {
    const double start = now();
    f32 figures[2];
    CUBE_TRY(draw_batch(self, from));
    CUBE_TRY(trainer_find_gradient(self));
    CUBE_TRY(trainer_update(self, asked.rate * cube_min(self->step + 1, 10U) / 10));
    CUBE_TRY(cube_read(self->client, self->figures, figures, sizeof figures));
    if (!isfinite(figures[0] + figures[1]))
        return INVALID("step %u has a loss of %g and a gradient of norm %g; try a lower rate",
                       self->step, figures[0], sqrtf(figures[1]));
    const double seconds = now() - start;
    printf("step %u/%zu  loss %.7f  norm %.5f  %.2f ms  %.0f tokens/s  %.0f s left\n", self->step,
           asked.steps, figures[0], sqrtf(figures[1]), 1e3 * seconds,
           (double)(self->batch * self->length) / seconds,
           seconds * (double)(asked.steps - self->step));
    return fflush(stdout) == 0 ? CUBE_OK : failed_on("the output");
}

static cube_status train(trainer *self, const text *from) {
    u64 run;
    CUBE_TRY(identify_run(&run, self, from));
    if (asked.checkpoint)
        CUBE_TRY(checkpoint_resume(self, asked.checkpoint, run));
    if (self->step)
        (void)fprintf(stderr, "%s has done %u steps\n", asked.checkpoint, self->step);
    while (self->step < asked.steps) {
        CUBE_TRY(take_step(self, from));
        if (asked.gradient && self->step == asked.steps)
            CUBE_TRY(save_floats(self->client, self->gradient, asked.gradient, true));
        if (asked.checkpoint && (self->step % asked.every == 0 || self->step == asked.steps)) {
            CUBE_TRY(checkpoint_save(self, asked.checkpoint, run));
            (void)fprintf(stderr, "saved %s\n", asked.checkpoint);
        }
    }
    return CUBE_OK;
}

/* Before any work is done that could not be saved. */
static cube_status check_folder(const char *path) {
    if (!*path)
        return INVALID("the checkpoint has no name");
    char *copy = strdup(path);
    const cube_status status = !copy                         ? out_of_memory()
                               : access(dirname(copy), W_OK) ? failed_on(path)
                                                             : CUBE_OK;
    free(copy);
    return status;
}

static cube_status run(trainer *self, text *from, int count, char **words) {
    for (int letter; (letter = getopt(count, words, "n:b:l:r:t:c:g:")) != -1;)
        CUBE_TRY(read_option(letter));
    if (count - optind != 2 && count - optind != 3)
        return INVALID("it needs weights and tokens\n%s", usage);
    if ((asked.checkpoint = words[optind + 2]))
        CUBE_TRY(check_folder(asked.checkpoint));
    cube_device_info device;
    cube_memory_stats memory;
    CUBE_TRY(cube_open(&self->client, NULL));
    CUBE_TRY(cube_info(self->client, &device));
    const bool narrow = asked.dtype ? asked.dtype[0] == 'b' : device.backend == CUBE_BACKEND_CUDA;
    self->batch = asked.batch;
    self->length = asked.length;
    CUBE_TRY(trainer_make(self, words[optind], narrow ? CUBE_BF16 : CUBE_F32));
    CUBE_TRY(load_text(from, words[optind + 1], self->weights.sizes.vocabulary));
    CUBE_TRY(cube_memory_usage(self->client, &memory));
    (void)fprintf(stderr, "%zu parameters in %s, %zu tokens, %zu MB on %s (%s)\n",
                  self->master.shape[0], cube_dtype_name(self->working.dtype), from->count,
                  memory.bytes / 1000000, device.device, device.name);
    return train(self, from);
}

int main(int count, char **words) {
    trainer self = {0};
    text from = {0};
    const cube_status status = run(&self, &from, count, words);
    if (status != CUBE_OK)
        (void)fprintf(stderr, "train: %s\n", cube_last_error());
    free(from.tokens);
    free(from.inputs);
    free(from.first);
    trainer_free(&self);
    CUBE_CHECK(cube_close(self.client));
    return status == CUBE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
