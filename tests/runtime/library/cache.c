/* cube_attention with lengths, pages or a cache of another dtype. */
#include "scores.h"

/* For each key of each page, whether a sequence has it. */
static const bool *is_used;
static filler *fill_used;

static number used_or_nan(const trial *t, size_t index) {
    const size_t *extents = t->shape.extents, key = index / extents[3];
    const number value = fill_used(t, index);
    return t->x_layout == BROADCAST ||
                   is_used[key / extents[2] / extents[1] * extents[2] + key % extents[2]]
               ? value
               : NAN;
}

static const number *by_sequence(const attention_trial *p, array pool, const number *pages) {
    const size_t size = pool.view.shape[2], in_head = p->keys * p->dim;
    if (!p->page_size)
        return pool.values;
    number *values = new_numbers(p->batch * p->shared_heads * in_head);
    for (size_t i = 0; i < p->batch * p->shared_heads * in_head; i++) {
        const size_t key = i / p->dim % p->keys, head = i / in_head % p->shared_heads;
        const number page = pages[(i / in_head / p->shared_heads * p->keys + key) / size];
        if (page >= 0)
            values[i] =
                pool.values[(((size_t)page * p->shared_heads + head) * size + key % size) * p->dim +
                            i % p->dim];
    }
    return values;
}

/* Sequences may share a page, and a table has -1 past its sequence's end. */
stored_cache new_cache(const attention_trial *p) {
    const size_t size = p->page_size ? p->page_size : p->keys,
                 each = p->page_size ? p->keys / size : 1;
    const size_t count = p->page_size ? p->batch * each + 1 : p->batch;
    number *lengths = new_numbers(p->batch), *pages = new_numbers(p->batch * each);
    bool *used = scratch(count * size + 1);
    for (size_t sequence = 0; sequence < p->batch; sequence++) {
        const size_t length = p->has_lengths && below(4) ? below(p->keys + 1) : p->keys;
        lengths[sequence] = length;
        for (size_t i = 0; i < each; i++) {
            const size_t page = p->page_size ? below(count) : sequence;
            pages[sequence * each + i] = i * size < length ? (number)page : -1;
            for (size_t key = i * size; key < cube_min((i + 1) * size, length); key++)
                used[page * size + key % size] = true;
        }
    }
    is_used = used;
    const cube_shape shape = cube_shape(count, p->shared_heads, size, p->dim);
    fill_used = p->fill_keys ? p->fill_keys : centred_operand;
    const array k = new_input(&(trial){p->cache_dtype, shape, p->layouts[2], .fill = used_or_nan});
    fill_used = p->fill_values ? p->fill_values : centred_operand;
    const array v = new_input(&(trial){p->cache_dtype, shape, p->layouts[3], .fill = used_or_nan});
    return (stored_cache){k.view,
                          v.view,
                          p->has_lengths ? tensor_of(HERE, CUBE_I32, lengths, p->batch) : CUBE_NONE,
                          p->page_size ? matrix_of(CUBE_I32, pages, p->batch, each) : CUBE_NONE,
                          by_sequence(p, k, pages),
                          by_sequence(p, v, pages),
                          lengths};
}

static attention_trial paged(cube_dtype dtype, cube_dtype of_cache, size_t queries, size_t keys,
                             size_t dim) {
    return (attention_trial){dtype,
                             2,
                             1,
                             3,
                             queries,
                             keys,
                             dim,
                             {ALIGNED, ALIGNED, ALIGNED_HEADS, ALIGNED},
                             .options.causal = true,
                             .cache_dtype = of_cache,
                             .has_lengths = true,
                             .page_size = 16};
}

TEST(a_few_queries_read_their_pages_in_place) {
    NEEDS_STREAMS();
    static const size_t dims[] = {64, 128, 136};
    for (size_t round = 0; round < 6; round++) {
        const cube_dtype dtype = round % 2 ? CUBE_F16 : CUBE_BF16;
        check_attention(paged(round < 4 ? dtype : CUBE_F32, dtype, 1 + round % 3,
                              by_backend(300, 2000, 5000), dims[round / 2]));
        expect_path(HERE, on_gpu_else("attention/listed", "attention/decode_cpu"));
    }
}

TEST(many_queries_and_fp8_gather_their_pages) {
    for (cube_dtype of_cache = CUBE_F16; of_cache <= CUBE_E5M2; of_cache++) {
        if (of_cache == CUBE_F64 || of_cache == CUBE_BOOL)
            continue;
        check_attention(paged(of_cache > CUBE_F64 ? random_dtype(CUBE_F16, CUBE_F32)
                              : below(2)          ? of_cache
                                                  : CUBE_F32,
                              of_cache, of_cache > CUBE_F64 ? 1 : 70, 150, 24));
        expect_path(HERE, "attention/gathered");
    }
}

TEST(one_graph_serves_as_the_lengths_grow) {
    enum { KEYS = 300 };
    const cube_shape one = cube_shape(1, 1, 1, 8), all = cube_shape(1, 1, KEYS, 8);
    const cube_tensor lengths = zeros(CUBE_I32, cube_shape(1)), out = zeros(CUBE_F16, one),
                      q = zeros(CUBE_F16, one);
    const cube_tensor v = cube_broadcast(counting(CUBE_F16, cube_shape(KEYS, 1), 1), all);
    cube_graph *graph;
    OK(cube_graph_begin(client));
    OK(cube_attention(client, out, q, v, v, &(cube_attention_options){.lengths = &lengths}));
    OK(cube_graph_end(client, &graph));
    for (i32 length = 0; length <= KEYS; length += 75) {
        OK(cube_write(client, lengths, &length, sizeof length));
        OK(cube_graph_replay(client, graph));
        expect_all(HERE, out, length ? (length + 1) / 2.0 : 0, 1e-3);
    }
}

static cube_status attend_to(cube_tensor lengths, cube_tensor pages, size_t queries) {
    const cube_shape shape = cube_shape(1, 1, queries, 8);
    const cube_tensor pool = zeros(CUBE_BF16, cube_shape(3, 1, 4, 8));
    return cube_attention(client, zeros(CUBE_BF16, shape), zeros(CUBE_BF16, shape), pool, pool,
                          &(cube_attention_options){.lengths = &lengths, .pages = &pages});
}

#define TABLE(...) cube_reshape(TENSOR(CUBE_I32, __VA_ARGS__), cube_shape(1, 2))

TEST(a_page_or_a_length_outside_the_cache_is_a_fault) {
    for (size_t queries = 1; queries < 100; queries += 70)
        for (int low = 0; low < 2; low++) {
            OK(attend_to(TENSOR(CUBE_I32, low ? -1 : 9), TABLE(0, 1), queries));
            FAILS(CUBE_ERROR_FAULT, cube_wait(client),
                  "length >= 0 && length <= (i64)keys_in_cache");
            OK(attend_to(TENSOR(CUBE_I32, 5), TABLE(0, low ? -1 : 3), queries));
            FAILS(CUBE_ERROR_FAULT, cube_wait(client), "page >= 0 && page < (i64)pages_in_cache");
        }
}

TEST(a_cache_says_what_is_wrong) {
    REFUSED(attend_to(TENSOR(CUBE_I64, 1), TABLE(0, 1), 1),
            "'lengths' is i64, where i32 is needed");
    REFUSED(attend_to(TENSOR(CUBE_I32, 1, 1), TABLE(0, 1), 1),
            "'lengths' has shape [2], where [1] is needed");
    REFUSED(attend_to(CUBE_NONE, TENSOR(CUBE_I32, 0, 1), 1),
            "'pages' has shape [2], but needs a row for each");
}
