/* CUBE_SYNC, CUBE_PROFILE and cube_name_launches. */
#include <pthread.h>
#include <unistd.h>

#include "steps.h"

static cube_status open_with_setting(cube_client **opened, const char *variable,
                                     const char *value) {
    ck_assert(setenv(variable, value, 1) == 0);
    const cube_status status = cube_open(opened, device.device);
    ck_assert(unsetenv(variable) == 0);
    return status;
}

TEST(with_cube_sync_a_launch_gives_its_own_fault) {
    cube_client *watched;
    cube_graph *graph;
    cube_tensor x, y;
    FAILS(CUBE_ERROR_INVALID, open_with_setting(&watched, "CUBE_SYNC", "yes"), "CUBE_SYNC",
          "0 or 1");
    OK(open_with_setting(&watched, "CUBE_SYNC", "1"));
    OK(cube_zeros(watched, &x, CUBE_I32, cube_shape(2)));
    OK(cube_zeros(watched, &y, CUBE_I32, cube_shape(1)));
    FAILS(CUBE_ERROR_FAULT, ADD(watched, y, x), "add_into");
    OK(cube_graph_begin(watched));
    OK(ADD(watched, y, x));
    OK(cube_graph_end(watched, &graph));
    FAILS(CUBE_ERROR_FAULT, cube_graph_replay(watched, graph), "add_into");
    OK(cube_close(watched));
}

static const char *closing_words(cube_client *watched) {
    char *words = scratch(4096);
    FILE *log = tmpfile();
    const int kept = dup(STDERR_FILENO);
    ck_assert(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    const cube_status status = cube_close(watched);
    ck_assert(dup2(kept, STDERR_FILENO) >= 0 && close(kept) == 0);
    OK(status);
    ck_assert(pread(fileno(log), words, 4095, 0) >= 0 && fclose(log) == 0);
    return words;
}

/* What a client that launches 300 times, and replays twice, prints as it closes. */
static const char *profile_with(const char *setting) {
    cube_client *watched;
    cube_graph *graph;
    cube_tensor y;
    OK(open_with_setting(&watched, "CUBE_PROFILE", setting));
    OK(cube_zeros(watched, &y, CUBE_I32, cube_shape(1)));
    OK(cube_graph_begin(watched));
    OK(ADD(watched, cube_alias(y), y));
    OK(cube_graph_end(watched, &graph));
    for (int i = 0; i < 302; i++)
        OK(i < 2 ? cube_graph_replay(watched, graph) : ADD(watched, cube_alias(y), y));
    return closing_words(watched);
}

static long launches_of(const char *table, const char *kernel) {
    enum { FROM_LAUNCHES_TO_NAME = 22 };
    const char *name = strstr(table, kernel);
    return name ? strtol(name - FROM_LAUNCHES_TO_NAME, NULL, 10) : 0;
}

TEST(cube_profile_counts_every_launch_and_is_off_by_default) {
    const char *table = profile_with("1");
    ck_assert_int_eq(launches_of(table, "add_into"), 300);
    ck_assert_int_eq(launches_of(table, "(a graph)"), 2);
    ck_assert_str_eq(profile_with(""), "");
}

TEST(named_launches_nest_and_a_profile_copies_the_name) {
    char outer[] = "layer";
    cube_client *watched;
    cube_graph *graph;
    cube_tensor y;
    OK(open_with_setting(&watched, "CUBE_PROFILE", "1"));
    OK(cube_zeros(watched, &y, CUBE_I32, cube_shape(1)));
    OK(cube_graph_begin(watched));
    OK(ADD(watched, cube_alias(y), y));
    OK(cube_graph_end(watched, &graph));

    ck_assert_ptr_null(cube_name_launches(outer));
    OK(ADD(watched, cube_alias(y), y));
    const char *before = cube_name_launches("softmax");
    ck_assert_ptr_eq(before, outer);
    OK(ADD(watched, cube_alias(y), y));
    ck_assert_str_eq(cube_name_launches(before), "softmax");
    OK(ADD(watched, cube_alias(y), y));
    OK(cube_graph_replay(watched, graph));
    FAILS(CUBE_ERROR_INVALID, ADD(watched, y, y), "kernel add_into");
    ck_assert_ptr_eq(cube_name_launches(NULL), outer);
    memset(outer, 0, sizeof outer);
    OK(ADD(watched, cube_alias(y), y));

    const char *table = closing_words(watched);
    ck_assert_int_eq(launches_of(table, "layer"), 3);
    ck_assert_int_eq(launches_of(table, "softmax"), 1);
    ck_assert_int_eq(launches_of(table, "add_into"), 1);
}

cube_extern(store_value);

TEST(a_profile_shows_the_names_of_constants) {
    cube_client *watched;
    cube_tensor y;
    OK(open_with_setting(&watched, "CUBE_PROFILE", "1"));
    OK(cube_zeros(watched, &y, CUBE_I32, cube_shape(1)));
    OK(cube_launch(watched, store_value, ONE_CUBE(1), y));
    ck_assert_int_eq(launches_of(closing_words(watched), "store_value i32 VALUE=7,SPARE=-1\n"), 1);
}

static void *rename_launches(void *before) {
    *(const char **)before = cube_name_launches("theirs");
    return NULL;
}

TEST(each_thread_names_its_own_launches) {
    const char *their_name = "unset";
    pthread_t other;
    (void)cube_name_launches("ours");
    ck_assert(pthread_create(&other, NULL, rename_launches, &their_name) == 0);
    ck_assert(pthread_join(other, NULL) == 0);
    ck_assert_str_eq(cube_name_launches(NULL), "ours");
    ck_assert_ptr_null(their_name);
}

TEST(a_profile_marks_a_kernel_that_ran_on_fibers) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CPU, "only the CPU has a quicker way");
    cube_client *watched;
    cube_tensor y;
    OK(open_with_setting(&watched, "CUBE_PROFILE", "1"));
    OK(cube_zeros(watched, &y, CUBE_I32, cube_shape(2)));
    OK(cube_launch(watched, meets, ONE_CUBE(2), y));
    OK(ADD(watched, cube_alias(y), y));
    const char *table = closing_words(watched);
    ck_assert(strstr(table, "meets  (on fibers)\n") && strstr(table, "add_into\n"));
}
