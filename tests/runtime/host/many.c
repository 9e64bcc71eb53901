/* A client that holds very many things. Nothing is timed: the table's chains are counted, and the
 * rest shows that each thing is still told from the others, in any order of freeing. */
#include "../../../src/host/core/table.h"
#include "steps.h"

enum { MANY = 3000, STEP = 1009 };

/* Visits every index once, out of order. */
static size_t scattered(size_t i) {
    return i * STEP % MANY;
}

static void leave(cube_client *owner, void *thing) {
    (void)owner, (void)thing;
}

TEST(a_search_among_a_hundred_thousand_handles_reads_only_a_few) {
    enum { COUNT = 100000 };
    static const size_t spacings[] = {16, 48, 80, 256, 4096, 2 << 20};
    table_link *links = scratch(COUNT * sizeof *links);
    for (size_t s = 0; s < sizeof spacings / sizeof *spacings; s++) {
        address_table handles = {0};
        size_t reads = 0;
        for (size_t i = 0; i < COUNT; i++) {
            CUBE_CHECK(cube__table_make_room(&handles));
            // NOLINTNEXTLINE(performance-no-int-to-ptr): a key is never read
            cube__table_add(&handles, &links[i], (const void *)((i + 1) * spacings[s]));
        }
        for (size_t i = 0; i < COUNT; i++)
            for (const table_link *link = &links[i]; link; link = link->next)
                reads++;
        ck_assert_uint_lt(reads, 3 * COUNT);
        cube__table_clear(&handles, leave, NULL);
    }
}

TEST(freeing_a_tensor_breaks_its_own_graph_among_many) {
    cube_graph **graphs = scratch(MANY * sizeof *graphs);
    cube_tensor *inputs = scratch(MANY * sizeof *inputs);
    const cube_tensor total = zeros(CUBE_I32, cube_shape(1));
    for (size_t i = 0; i < MANY; i++) {
        cube_tensor workspace;
        inputs[i] = TENSOR(CUBE_I32, 1);
        OK(cube_graph_begin(client));
        OK(cube_zeros(client, &workspace, CUBE_I32, cube_shape(1)));
        OK(ADD(client, workspace, inputs[i]));
        OK(ADD(client, total, workspace));
        OK(cube_free(client, workspace));
        OK(cube_graph_end(client, &graphs[i]));
    }
    for (size_t i = 0; i < MANY; i += 3)
        OK(cube_free(client, inputs[i]));
    for (size_t i = 0; i < MANY; i++) {
        const size_t at = scattered(i), held = usage_of(client).bytes;
        if (at % 3)
            OK(cube_graph_replay(client, graphs[at]));
        else
            FAILS(CUBE_ERROR_INVALID, cube_graph_replay(client, graphs[at]), "i32[1]", "freed");
        OK(cube_graph_free(client, graphs[at]));
        ck_assert_uint_eq(usage_of(client).bytes, held - sizeof(i32));
    }
    EXPECT(total, MANY - MANY / 3.0L);
}

TEST(many_events_are_told_apart) {
    cube_event **events = scratch(MANY * sizeof *events);
    for (size_t i = 0; i < MANY; i++)
        OK(cube_event_create(client, &events[i]));
    for (size_t i = 0; i < MANY / 2; i++) {
        cube_event *event = events[scattered(i)];
        OK(cube_event_record(client, event));
        OK(cube_event_free(client, event));
        FAILS(CUBE_ERROR_INVALID, cube_event_record(client, event), "was freed");
    }
}

TEST(an_address_finds_its_own_among_many_pinned_blocks) {
    enum { COUNT = 200, BYTES = 512 };
    char *blocks[COUNT];
    const cube_tensor x = zeros(CUBE_I32, cube_shape(1));
    for (size_t i = 0; i < COUNT; i++)
        OK(cube_pinned_alloc(client, (void **)&blocks[i], BYTES));
    for (size_t i = 0; i < COUNT; i++) {
        char *block = blocks[i * STEP % COUNT];
        OK(cube_read_async(client, x, block + BYTES - 4, 4));
        FAILS(CUBE_ERROR_INVALID, cube_read_async(client, x, block + BYTES - 3, 4), "not all");
        FAILS(CUBE_ERROR_INVALID, cube_pinned_free(client, block + 1), "is not from");
        OK(cube_pinned_free(client, block));
        FAILS(CUBE_ERROR_INVALID, cube_read_async(client, x, block, 4), "not all");
    }
}
