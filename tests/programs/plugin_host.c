/* Usage: plugin_host DEVICE ONE.so TWO.so
 * Uses kernels from two builds of plugin.cu, with NUMBER 1 and 2, as the libraries come and go. */
#include <cube/cube.h>
#include <dlfcn.h>
#include <string.h>

#define REQUIRE(condition) \
    CUBE_CHECK((condition) \
                   ? CUBE_OK \
                   : cube_fail(CUBE_ERROR_INVALID, "%s [%s]", #condition, cube_last_error()))
#define ONE_UNIT cube_grid(cube_xyz(1), cube_xyz(1))

static cube_client *client;
static cube_tensor y;

typedef struct plugin {
    void *library;
    const cube_kernel *kernel;
} plugin;

static plugin open_plugin(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    return (plugin){library, *(const cube_kernel **)dlsym(library, "cube_kernel_stamp")};
}

static u32 take_stamp(void) {
    u32 stamp;
    CUBE_CHECK(cube_read(client, y, &stamp, sizeof stamp));
    CUBE_CHECK(cube_write(client, y, &(u32){0}, sizeof stamp));
    return stamp;
}

static u32 launch(plugin from) {
    CUBE_CHECK(cube_launch_ref(client, from.kernel, ONE_UNIT, 0, y));
    return take_stamp();
}

static cube_graph *capture(plugin from) {
    cube_graph *graph;
    CUBE_CHECK(cube_graph_begin(client));
    CUBE_CHECK(cube_launch_ref(client, from.kernel, ONE_UNIT, 0, y));
    CUBE_CHECK(cube_graph_end(client, &graph));
    return graph;
}

/* Gives 0 for a refusal. */
static u32 replay(cube_graph *graph) {
    const cube_status status = cube_graph_replay(client, graph);
    REQUIRE(status == CUBE_OK || strstr(cube_last_error(), "stamp, that the graph uses has been"));
    return take_stamp();
}

static cube_tune_source tune(plugin from) {
    const cube_tune_options options = {.seconds = 0.001, .memory_only = true};
    cube_tune_result best;
    CUBE_CHECK(cube_tune_ref(client, &best, &options, from.kernel, ONE_UNIT, 0, y));
    return best.source;
}

int main(int count, char **words) {
    REQUIRE(count == 4);
    CUBE_CHECK(cube_open(&client, words[1]));
    CUBE_CHECK(cube_zeros(client, &y, CUBE_U32, cube_shape(1)));
    plugin one = open_plugin(words[2]), two = open_plugin(words[3]);
    cube_graph *of_one = capture(one), *of_two = capture(two);
    REQUIRE(tune(one) == CUBE_TUNE_MEASURED && replay(of_two) == 2);

    /* Closing one library leaves the other's graph and answer alone. */
    dlclose(two.library);
    REQUIRE(replay(of_two) == 0 && replay(of_one) == 1 && tune(one) == CUBE_TUNE_FROM_MEMORY);

    /* A fault is told after its library has gone. */
    CUBE_CHECK(cube_launch_ref(client, one.kernel, ONE_UNIT, 9, y));
    dlclose(one.library);
    REQUIRE(cube_wait(client) == CUBE_ERROR_FAULT && strstr(cube_last_error(), "kernel stamp"));

    /* Another library is likely to take its place. */
    two = open_plugin(words[3]);
    REQUIRE(launch(two) == 2 && replay(of_one) == 0 && tune(two) == CUBE_TUNE_MEASURED);

    /* And so is the same one. */
    for (int round = 0; round < 3; round++) {
        of_two = capture(two);
        dlclose(two.library);
        two = open_plugin(words[3]);
        const u32 replayed = replay(of_two);
        REQUIRE((replayed == 0 || replayed == 2) && launch(two) == 2 && replay(capture(two)) == 2);
    }
    dlclose(two.library);
    CUBE_CHECK(cube_close(client));
    puts("verified");
    return 0;
}
