/* Any bytes, as a GGUF file for the Llama example. With libFuzzer this is its entry. Without, main
 * takes a sound file, and tries each truncation of its header and seeded changes to it. */
#include "../../examples/llama/llama.h"

static size_t accepted;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gguf file;
    llama model = {0};
    cube_client *client;
    cube_status status = gguf_parse(&file, data, size);
    for (size_t i = 0; status == CUBE_OK && i < file.tensor_count; i++)
        if (file.tensors[i].offset > size || file.tensors[i].bytes > size - file.tensors[i].offset)
            abort();
    if (status == CUBE_OK) {
        CUBE_CHECK(cube_open_with(&client, &(cube_client_desc){.device = "cpu", .threads = 1}));
        status = llama_load(&model, client, &file);
        CUBE_CHECK(cube_close(client));
    }
    if (status != CUBE_OK && strlen(cube_last_error()) < 10)
        abort();
    accepted += status == CUBE_OK;
    free(model.layers);
    gguf_free(&file);
    return 0;
}

#ifndef WITH_LIBFUZZER
enum { HEADER = 4096, ROUNDS = 20000 };

/* A copy of just this size lets ASan see a read past its end. */
static void try_copy(const u8 *sound, size_t size, u64 round) {
    static const u8 edges[] = {0, 1, 8, 9, 0x7f, 0x80, 0xff};
    u8 *copy = malloc(size + !size);
    if (!copy)
        abort();
    memcpy(copy, sound, size);
    for (u64 change = 0; round && change <= round % 3; change++) {
        const cube_vec(u32, 4) bits = cube_philox(1, round, change);
        memset(copy + bits[0] % HEADER, bits[1] % 2 ? edges[bits[2] % sizeof edges] : (u8)bits[2],
               bits[3] % 4 ? 1 : 8);
    }
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
}

int main(int count, char **words) {
    static u8 sound[1 << 20];
    FILE *file = count == 2 ? fopen(words[1], "rb") : NULL;
    const size_t size = file ? fread(sound, 1, sizeof sound, file) : 0;
    if (size < 2 * (size_t)HEADER || fclose(file) != 0)
        return EXIT_FAILURE;
    for (size_t length = 0; length < HEADER; length++)
        try_copy(sound, length, 0);
    const size_t truncated = accepted;
    for (u64 round = 0; round < ROUNDS; round++)
        try_copy(sound, size, round);
    printf("%zu truncated and %zu of %d changed files load\n", truncated, accepted, ROUNDS);
    return truncated == 0 && accepted > 0 && accepted < ROUNDS ? EXIT_SUCCESS : EXIT_FAILURE;
}
#endif
