/* Continues a prompt with GPT-2's likeliest tokens. */
#include <unistd.h>

#include "../common/program.h"
#include "gpt2.h"

static const char usage[] =
    "Usage: gpt2 [-n TOKENS] [-t f32|bf16|f16] [-l LOGITS] [-r RUNS] [-i] WEIGHTS TOKEN...\n"
    "  -n  how many tokens to add; 32\n"
    "  -t  the dtype; bf16 on a GPU, and else f32\n"
    "  -l  write each step's logits to this file, as f32\n"
    "  -r  run this many times, since the first run loads the kernels\n"
    "  -i  print the tokens' numbers, and go on past the end of the text\n"
    "CUBE_DEVICE picks the device.\n";

static struct {
    size_t count, runs;
    const char *dtype, *logits;
    bool numbers;
} asked = {.count = 32, .runs = 1};

static cube_status read_options(int count, char **words) {
    for (int letter; (letter = getopt(count, words, "n:t:l:r:i")) != -1;) {
        if (letter == 'n' || letter == 'r')
            CUBE_TRY(read_number(letter == 'n' ? &asked.count : &asked.runs,
                                 letter == 'n' ? "the count of tokens" : "the count of runs",
                                 optarg, 0, INT32_MAX));
        else if (letter == 't' || letter == 'l')
            *(letter == 't' ? &asked.dtype : &asked.logits) = optarg;
        else if (letter == 'i')
            asked.numbers = true;
        else
            return cube_fail(CUBE_ERROR_INVALID, "\n%s", usage);
    }
    if (count - optind < 2)
        return cube_fail(CUBE_ERROR_INVALID, "it needs weights and a prompt\n%s", usage);
    return CUBE_OK;
}

static cube_status choose_dtype(cube_dtype *dtype, const cube_device_info *device) {
    const char *best = device->backend == CUBE_BACKEND_CUDA ? "bf16" : "f32";
    const cube_dtype choices[] = {CUBE_F32, CUBE_BF16, CUBE_F16};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        *dtype = choices[i];
        if (strcmp(cube_dtype_name(*dtype), asked.dtype ? asked.dtype : best) == 0)
            return CUBE_OK;
    }
    return cube_fail(CUBE_ERROR_INVALID, "the dtype is '%s'; use f32, bf16 or f16", asked.dtype);
}

static void print_token(const gpt2 *model, size_t token) {
    const u32 *offsets = &model->offsets[token];
    if (asked.numbers || model->sizes.text_bytes == 0)
        printf("%zu ", token);
    else
        (void)fwrite(model->text + offsets[0], 1, offsets[1] - offsets[0], stdout);
    (void)fflush(stdout);
}

static cube_status generate(const gpt2 *model, size_t prompt) {
    const double start = now();
    double first = start;
    size_t made = 0;
    for (bool ended = false; made < asked.count && !ended; made++) {
        const size_t end = prompt + made;
        i64 token;
        CUBE_TRY(gpt2_run(model, made ? end - 1 : 0, end));
        CUBE_TRY(cube_read(model->client, cube_index(model->tokens, 0, end), &token, sizeof token));
        first = made ? first : now();
        if (asked.logits)
            CUBE_TRY(save_floats(model->client, model->logits, asked.logits, made == 0));
        ended = token == model->sizes.end_token && !asked.numbers;
        if (!ended)
            print_token(model, (size_t)token);
    }
    printf("\n");
    (void)fflush(stdout);
    if (made > 0)
        (void)fprintf(stderr, "a prompt of %zu in %.3f ms, then %.1f tokens a second\n", prompt,
                      1e3 * (first - start), made > 1 ? (double)(made - 1) / (now() - first) : 0);
    return CUBE_OK;
}

static cube_status take_prompt(const gpt2 *model, size_t prompt, char **words) {
    if (prompt + asked.count > model->sizes.positions + (asked.count > 0))
        return cube_fail(CUBE_ERROR_LIMIT,
                         "the prompt has %zu tokens and %zu more are asked for, but the model has "
                         "%u positions",
                         prompt, asked.count, model->sizes.positions);
    size_t token;
    for (size_t i = 0; i < prompt; i++) {
        CUBE_TRY(read_number(&token, "a token", words[i], 0, model->sizes.vocabulary - 1));
        CUBE_TRY(cube_write(model->client, cube_index(model->tokens, 0, i), &token, sizeof(i64)));
    }
    for (size_t i = 0; i < prompt && !asked.numbers; i++)
        print_token(model, strtoull(words[i], NULL, 10));
    return CUBE_OK;
}

static cube_status run(gpt2 *model, cube_client **client, int count, char **words) {
    cube_device_info device;
    cube_dtype dtype;
    CUBE_TRY(read_options(count, words));
    CUBE_TRY(cube_open(client, NULL));
    CUBE_TRY(cube_info(*client, &device));
    CUBE_TRY(choose_dtype(&dtype, &device));
    CUBE_TRY(gpt2_load(model, *client, words[optind], dtype));
    CUBE_TRY(gpt2_prepare(model));
    (void)fprintf(stderr, "%u layers of %s on %s (%s)\n", model->sizes.layers,
                  cube_dtype_name(dtype), device.device, device.name);
    const size_t prompt = (size_t)(count - optind - 1);
    CUBE_TRY(take_prompt(model, prompt, words + optind + 1));
    for (size_t i = 0; i < asked.runs; i++)
        CUBE_TRY(generate(model, prompt));
    return CUBE_OK;
}

int main(int count, char **words) {
    cube_client *client = NULL;
    gpt2 model = {0};
    const cube_status status = run(&model, &client, count, words);
    if (status != CUBE_OK)
        (void)fprintf(stderr, "gpt2: %s\n", cube_last_error());
    gpt2_free(&model);
    CUBE_CHECK(cube_close(client));
    return status == CUBE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
