/* Continues a batch of prompts with the model of a GGUF file. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "llama.h"

static const char usage[] =
    "Usage: llama [-n TOKENS] [-t TEMPERATURE] [-k TOP] [-s SEED] [-l LOGITS] [-r RUNS] [-x] [-i]\n"
    "             [-e TOKEN] MODEL.gguf [PROMPT...]\n"
    "  -n  the most tokens to add to each prompt; 128\n"
    "  -t  the temperature; 0, which takes the likeliest token\n"
    "  -k  draw from so many of the likeliest; 40\n"
    "  -s  the seed of the draws; 0\n"
    "  -l  write the logits of each token that is run to this file, as f32\n"
    "  -r  run this many times, since the first run loads the weights and the kernels\n"
    "  -x  do not round the inputs of quantised matrices to 8 bits\n"
    "  -e  a token that ends the text, beside those that the file names\n"
    "  -i  go on past the end of the text\n"
    "A PROMPT is tokens with commas between them, and answer.py makes those from text. Each line "
    "of the\n"
    "output is a prompt's place and its next token. With no prompt, the file is only checked.\n"
    "CUBE_DEVICE picks the device.\n";

enum { MOST_SEQUENCES = 256, MOST_TOP = 1024 };

static struct {
    size_t count, top, seed, runs, end;
    double temperature;
    const char *logits;
    bool exact, endless;
} asked = {128, 40, .runs = 1, .end = SIZE_MAX};

/* A sequence has run `lengths` of its tokens, and has room for `positions`. */
typedef struct server {
    gguf file;
    llama model;
    size_t batch, positions, pages_taken, saved_rows;
    u32 *tokens;
    i32 *pages;
    size_t prompts[MOST_SEQUENCES];
    i32 lengths[MOST_SEQUENCES];
    bool ended[MOST_SEQUENCES];
    cube_tensor best, best_tokens; /* [batch, top] */
    cube_graph *step;
} server;

static cube_status read_option(int letter) {
    if (letter == 'n' || letter == 's')
        return read_number(letter == 'n' ? &asked.count : &asked.seed,
                           letter == 'n' ? "the count of tokens" : "the seed", optarg, 0,
                           INT32_MAX);
    if (letter == 'k' || letter == 'r')
        return read_number(letter == 'k' ? &asked.top : &asked.runs,
                           letter == 'k' ? "the top" : "the count of runs", optarg, 1, MOST_TOP);
    if (letter == 'e')
        return read_number(&asked.end, "the end token", optarg, 0, INT32_MAX);
    if (letter == 't')
        return read_real(&asked.temperature, "the temperature", optarg);
    asked.logits = letter == 'l' ? optarg : asked.logits;
    asked.exact |= letter == 'x';
    asked.endless |= letter == 'i';
    return letter == '?' ? INVALID("\n%s", usage) : CUBE_OK;
}

static cube_status open_model(server *self, const char *path) {
    struct stat facts;
    const int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0 || fstat(file, &facts) != 0)
        return INVALID("%s", strerror(errno));
    if (!S_ISREG(facts.st_mode) || facts.st_size == 0)
        return INVALID("it is %s", S_ISREG(facts.st_mode) ? "empty" : "no regular file");
    const void *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED || close(file) != 0)
        return INVALID("%s", strerror(errno));
    CUBE_TRY(gguf_parse(&self->file, bytes, (size_t)facts.st_size));
    return llama_load(&self->model, self->model.client, &self->file);
}

static cube_status take_prompts(server *self, char **words) {
    llama *model = &self->model;
    size_t longest = 0, pages = 0, token;
    for (size_t i = 0; i < self->batch; i++) {
        self->prompts[i] = 1;
        for (const char *next = words[i]; *next; next++)
            self->prompts[i] += *next == ',';
        longest = cube_max(longest, self->prompts[i]);
        pages += cube_div_ceil(self->prompts[i] + asked.count, PAGE);
    }
    if ((self->positions = longest + asked.count) > model->context + (asked.count > 0))
        return cube_fail(
            CUBE_ERROR_LIMIT,
            "a prompt has %zu tokens and %zu more are asked for, but the model has %zu positions",
            longest, asked.count, model->context);
    self->tokens = calloc(self->batch * self->positions, sizeof *self->tokens);
    self->pages = calloc(self->batch * cube_div_ceil(self->positions, PAGE), sizeof *self->pages);
    if (!self->tokens || !self->pages)
        return out_of_memory();
    for (size_t i = 0; i < self->batch; i++)
        for (size_t at = 0; words[i]; at++) {
            CUBE_TRY(
                read_number(&token, "a token", strsep(&words[i], ","), 0, model->vocabulary - 1));
            self->tokens[i * self->positions + at] = (u32)token;
        }
    const cube_shape best =
        cube_shape(self->batch, asked.temperature > 0 ? cube_min(asked.top, model->vocabulary) : 1);
    CUBE_TRY(cube_empty(model->client, &self->best, CUBE_F32, best));
    CUBE_TRY(cube_empty(model->client, &self->best_tokens, CUBE_I64, best));
    model->exact = asked.exact;
    return llama_prepare(
        model, self->batch, self->positions, pages,
        cube_max(self->batch, asked.logits ? cube_min(longest, (size_t)MOST_ROWS) : 0));
}

/* Gives a sequence's next token a place in a page, and a row of the stream. */
static cube_status admit(server *self, size_t sequence, size_t row) {
    const size_t position = (size_t)self->lengths[sequence]++;
    i32 *page = &self->pages[sequence * self->model.pages.shape[1] + position / PAGE];
    if (*page < 0)
        *page = (i32)self->pages_taken++;
    return cube_copy(self->model.client, cube_index(self->model.stream, 0, row),
                     cube_index(self->model.token_table, 0,
                                self->tokens[sequence * self->positions + position]));
}

static cube_status publish(const server *self) {
    const llama *model = &self->model;
    CUBE_TRY(cube_write(model->client, model->lengths, self->lengths, self->batch * sizeof(i32)));
    return cube_write(model->client, model->pages, self->pages,
                      cube_elements(model->pages) * sizeof(i32));
}

static cube_status save_logits(server *self, size_t rows) {
    const bool first = self->saved_rows == 0;
    self->saved_rows += rows;
    return asked.logits
               ? save_floats(self->model.client, cube_slice(self->model.logits, 0, 0, rows),
                             asked.logits, first)
               : CUBE_OK;
}

/* From the logits that end at this row. */
static cube_status find_best(const server *self, size_t first, size_t count, size_t end) {
    return cube_top_k(self->model.client, cube_slice(self->best, 0, first, first + count),
                      cube_slice(self->best_tokens, 0, first, first + count),
                      cube_slice(self->model.logits, 0, end - count, end));
}

static cube_status run_prompt(server *self, size_t sequence) {
    for (size_t left = self->prompts[sequence], rows; left > 0; left -= rows) {
        rows = cube_min(left, (size_t)MOST_ROWS);
        const size_t wanted = asked.logits ? rows : rows == left;
        for (size_t row = 0; row < rows; row++)
            CUBE_TRY(admit(self, sequence, row));
        CUBE_TRY(publish(self));
        CUBE_TRY(llama_run(&self->model, sequence, 1, rows, wanted));
        CUBE_TRY(save_logits(self, wanted));
        if (rows == left)
            CUBE_TRY(find_best(self, sequence, 1, wanted));
    }
    return CUBE_OK;
}

/* Draws and prints each sequence's next token, and counts those that go on. */
static cube_status draw(server *self, size_t *going) {
    static f32 logits[MOST_SEQUENCES * MOST_TOP];
    static i64 tokens[MOST_SEQUENCES * MOST_TOP];
    const size_t top = self->best.shape[1];
    CUBE_TRY(cube_read(self->model.client, self->best, logits, sizeof logits));
    CUBE_TRY(cube_read(self->model.client, self->best_tokens, tokens, sizeof tokens));
    *going = 0;
    for (size_t i = 0; i < self->batch; i++) {
        const f32 *own = logits + i * top;
        if (self->ended[i])
            continue;
        if (!isfinite(own[0]))
            return INVALID("a logit is %g, so the file's weights are damaged or overflow", own[0]);
        double total = 0, weights[MOST_TOP];
        for (size_t k = 0; k < top; k++)
            total += weights[k] = k ? exp((own[k] - own[0]) / asked.temperature) : 1;
        double left = total * cube_random_uniform(asked.seed, i, (u64)self->lengths[i])[0];
        size_t chosen = 0;
        while (chosen + 1 < top && (left -= weights[chosen]) >= 0)
            chosen++;
        const u32 token = self->tokens[i * self->positions + (size_t)self->lengths[i]] =
            (u32)tokens[i * top + chosen];
        const double *ends = self->model.end_tokens;
        self->ended[i] = !asked.endless && (token == ends[0] || token == ends[1] ||
                                            token == ends[2] || token == asked.end);
        *going += !self->ended[i];
        if (!self->ended[i])
            printf("%zu %u\n", i, token);
    }
    return fflush(stdout) == 0 ? CUBE_OK : failed_on("the output");
}

/* The lengths and the pages are tensors, so one graph serves every step. A sequence that has ended
 * runs its last token again. */
static cube_status take_step(server *self) {
    cube_client *c = self->model.client;
    for (size_t i = 0; i < self->batch; i++) {
        self->lengths[i] -= self->ended[i];
        CUBE_TRY(admit(self, i, i));
    }
    CUBE_TRY(publish(self));
    CUBE_TRY(cube_graph_replay(c, self->step));
    return save_logits(self, self->batch);
}

static cube_status generate(server *self) {
    size_t prompted = 0, made = 0, going = 0;
    const double start = now();
    self->pages_taken = self->saved_rows = 0;
    memset(self->lengths, 0, sizeof self->lengths);
    memset(self->ended, 0, sizeof self->ended);
    memset(self->pages, -1, cube_elements(self->model.pages) * sizeof(i32));
    for (size_t i = 0; i < self->batch; prompted += self->prompts[i++])
        CUBE_TRY(run_prompt(self, i));
    CUBE_TRY(asked.count ? draw(self, &going) : cube_wait(self->model.client));
    const double first = now();
    for (size_t step = 1; step < asked.count && going; step++) {
        made += going;
        CUBE_TRY(take_step(self));
        CUBE_TRY(draw(self, &going));
    }
    (void)fprintf(stderr, "%zu prompt tokens in %.3f ms, then %.1f tokens a second\n", prompted,
                  1e3 * (first - start), made ? (double)made / (now() - first) : 0);
    return CUBE_OK;
}

static cube_status run(server *self, int count, char **words) {
    for (int letter; (letter = getopt(count, words, "n:t:k:s:l:r:e:xi")) != -1;)
        CUBE_TRY(read_option(letter));
    if (optind == count || count - optind - 1 > MOST_SEQUENCES)
        return INVALID("it needs a model, and up to %d prompts\n%s", MOST_SEQUENCES, usage);
    self->batch = (size_t)(count - optind - 1);
    CUBE_TRY(cube_open(&self->model.client, self->batch ? NULL : "cpu"));
    cube_client *c = self->model.client;
    const cube_status status = open_model(self, words[optind]);
    if (status != CUBE_OK || self->batch == 0)
        return status == CUBE_OK ? CUBE_OK
                                 : cube_fail(status, "%s: %s", words[optind], cube_last_error());
    CUBE_TRY(take_prompts(self, words + optind + 1));
    CUBE_TRY(cube_graph_begin(c));
    CUBE_TRY(llama_run(&self->model, 0, self->batch, 1, self->batch));
    CUBE_TRY(find_best(self, 0, self->batch, self->batch));
    CUBE_TRY(cube_graph_end(c, &self->step));
    for (size_t i = 0; i < asked.runs; i++)
        CUBE_TRY(generate(self));
    return CUBE_OK;
}

int main(int count, char **words) {
    static server self;
    const cube_status status = run(&self, count, words);
    if (status != CUBE_OK)
        (void)fprintf(stderr, "llama: %s\n", cube_last_error());
    else
        CUBE_CHECK(cube_close(self.model.client));
    gguf_free(&self.file);
    free(self.model.layers);
    free(self.tokens);
    free(self.pages);
    return status == CUBE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
