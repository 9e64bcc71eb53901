/* The cache file. Each call here has a new client, so only the file can answer it. */
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "folder.h"
#include "tuning.h"

#define CACHE in_folder("cube/tuning")
#define HEADING "cube-tuning 1\n"

/* A new process cannot use its parent's GPU, and most of these tests need none. */
static const char *host_device(void) {
    return device.backend == CUBE_BACKEND_SIM ? "sim" : "cpu";
}

static tuning *with_file(unsigned entered) {
    tuning *t = tuning_of(entered, 4);
    t->options.memory_only = false;
    return t;
}

/* Gives 0 for a failure. It asserts nothing, since child processes call it too. */
static cube_tune_source ask_on(const char *name, uint32_t threads, tuning *t) {
    cube_client *fresh;
    cube_tensor x;
    const bool tuned =
        cube_open_with(&fresh, &(cube_client_desc){.device = name, .threads = threads}) ==
            CUBE_OK &&
        cube_zeros(fresh, &x, CUBE_F32, cube_shape(4)) == CUBE_OK &&
        cube_tune(fresh, &t->best, &t->options, increment, cube_over(4), x) == CUBE_OK;
    return cube_close(fresh) == CUBE_OK && tuned ? t->best.source : 0;
}

static cube_tune_source ask(tuning *t) {
    return ask_on(host_device(), 1, t);
}

/* A new folder whose file holds one entry, for QUICK. */
static tuning *with_one_entry(void) {
    tuning *t = with_file(ROW(QUICK));
    use_new_folder();
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    return t;
}

static void write_cache(const char *text) {
    write_file(CACHE, text, strlen(text));
}

static int count_entries(void) {
    const char *text = read_file(CACHE);
    int lines = 0;
    ck_assert(text && strncmp(text, HEADING, strlen(HEADING)) == 0);
    for (; *text; text++)
        lines += *text == '\n';
    return lines - 1;
}

/* Appends an entry, as docs/tuning.md describes one. */
static void add_entry(char *text, unsigned long long key, const char *rest) {
    char line[100];
    uint32_t sum = 2166136261U;
    const int length = snprintf(line, sizeof line, "%016llx %s", key, rest);
    for (int i = 0; i < length; i++)
        sum = (sum ^ (unsigned char)line[i]) * 16777619U;
    (void)sprintf(text + strlen(text), "%08x %s\n", sum, line);
}

static unsigned long long first_key(void) {
    return strtoull(read_file(CACHE) + strlen(HEADING "checksum "), NULL, 16);
}

TEST(the_file_answers_a_new_client_and_then_memory_does) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(4));
    tuning *t = with_file(ROW(QUICK) | ROW(HALF));
    use_new_folder();
    ck_assert_int_eq(ask_on(device.device, 0, t), CUBE_TUNE_MEASURED);
    const double seconds = t->best.seconds;
    OK(TUNE(t, increment, x));
    EXPECT_BEST(t, QUICK, CUBE_TUNE_FROM_FILE);
    ck_assert_double_eq_tol(t->best.seconds, seconds, 2e-9);
    OK(TUNE(t, increment, x));
    EXPECT_BEST(t, QUICK, CUBE_TUNE_FROM_MEMORY);
    OK(cube_launch(client, increment, t->best.grid, x, t->best.config));
    EXPECT(x, 1, 1, 1, 1);
}

TEST(another_device_does_not_share_the_answer) {
    SKIP_UNLESS(device.backend != CUBE_BACKEND_SIM, "the simulator has no threads to vary");
    tuning *t = with_one_entry();
    ck_assert_int_eq(ask_on(device.device, 2, t), CUBE_TUNE_MEASURED);
    ck_assert_int_eq(count_entries(), 2);
}

TEST(memory_only_neither_reads_nor_writes_the_file) {
    tuning *t = with_one_entry();
    t->options.memory_only = true;
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    use_new_folder();
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_int_ne(access(in_folder("cube"), F_OK), 0);
}

TEST(without_an_absolute_xdg_folder_the_file_is_under_home) {
    const char *home = getenv("HOME");
    tuning *t = with_file(ROW(QUICK));
    use_new_folder();
    ck_assert(!setenv("HOME", in_folder("home"), 1) && !setenv("XDG_CACHE_HOME", "relative", 1));
    const cube_tune_source source = ask(t);
    ck_assert(!setenv("XDG_CACHE_HOME", in_folder(""), 1));
    ck_assert(!(home ? setenv("HOME", home, 1) : unsetenv("HOME")));
    ck_assert_int_eq(source, CUBE_TUNE_MEASURED);
    ck_assert_ptr_nonnull(read_file(in_folder("home/.cache/cube/tuning")));
}

/* A writer keeps only the entries that it can read, and a key fits only the build that made it. So
 * the sample must survive a write, and an entry in its form must answer under this build's key. */
TEST(a_file_of_version_1_still_opens) {
    const char *sample = read_file("tests/runtime/tune/version-1.txt");
    ck_assert_msg(sample, "the sample is missing; run the suite from the repository's root");
    tuning *t = with_one_entry();
    const unsigned long long key = first_key();
    write_cache(sample);
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_mem_eq(read_file(CACHE), sample, strlen(sample));

    char text[1000];
    (void)snprintf(text, sizeof text, "%s", sample);
    add_entry(text, key, "2500 increment 5 1");
    write_cache(text);
    t->entered |= ROW(ROUNDED);
    (void)ask(t);
    EXPECT_BEST(t, ROUNDED, CUBE_TUNE_FROM_FILE);
    ck_assert_double_eq_tol(t->best.seconds, 2.5e-6, 1e-12);
}

TEST(an_entry_for_a_row_that_the_kernel_lacks_is_replaced) {
    const char *const rests[] = {
        "9 increment 7 7",   "9 increment 1", "9 increment", "9", "9 increment 1 4 0 0 0 0 0 0 0",
        "9 increment 1 four"};
    tuning *t = with_one_entry();
    for (size_t i = 0; i < sizeof rests / sizeof *rests; i++) {
        char text[200] = HEADING;
        add_entry(text, first_key(), rests[i]);
        write_cache(text);
        ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
        ck_assert_int_eq(count_entries(), 1);
    }
}

TEST(a_file_cut_or_changed_at_any_byte_is_ignored) {
    SKIP_UNLESS(device.backend != CUBE_BACKEND_CUDA && !ON_OPENCL,
                "the file is read alike on every device");
    tuning *t = with_one_entry();
    char *good = read_file(CACHE);
    const size_t length = strlen(good);
    for (size_t at = 0; at < length - 1; at++) {
        write_file(CACHE, good, at);
        ck_assert_msg(ask(t) == CUBE_TUNE_MEASURED, "cut to %zu bytes", at);
        good[at] ^= 1;
        write_cache(good);
        ck_assert_msg(ask(t) == CUBE_TUNE_MEASURED, "changed at byte %zu", at);
        good[at] ^= 1;
    }
    ck_assert_int_eq(ask(t), CUBE_TUNE_FROM_FILE);
}

TEST(a_foreign_file_is_replaced_and_foreign_lines_are_dropped) {
    enum { NOISE = 5000 };
    tuning *t = with_one_entry();
    char *noise = scratch(NOISE + 200);
    for (size_t i = 0; i < NOISE; i++)
        noise[i] = (char)random_bits();
    write_file(CACHE, noise, NOISE);
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_int_eq(count_entries(), 1);

    (void)snprintf(noise, sizeof HEADING, HEADING);
    const int added = sprintf(noise + NOISE, "\n%s", read_file(CACHE) + strlen(HEADING));
    write_file(CACHE, noise, NOISE + (size_t)added);
    ck_assert_int_eq(ask(t), CUBE_TUNE_FROM_FILE);
    t->options.tag = 1;
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_int_eq(count_entries(), 2);
}

TEST(a_file_of_a_later_version_is_neither_read_nor_replaced) {
    tuning *t = with_one_entry();
    char *text = read_file(CACHE);
    text[strlen("cube-tuning ")] = '2';
    write_cache(text);
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_str_eq(read_file(CACHE), text);
}

TEST(a_full_file_loses_its_oldest_entry) {
    enum { MOST = 4096, LINE = 50 };
    tuning *t = with_one_entry();
    char *text = scratch(MOST * LINE);
    char *end = text + sprintf(text, HEADING);
    for (unsigned key = 1; key <= MOST; key++, end += strlen(end))
        add_entry(end, key, "9 other 1");
    write_cache(text);
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_int_eq(ask(t), CUBE_TUNE_FROM_FILE);
    ck_assert_int_eq(count_entries(), MOST);
    ck_assert_uint_eq(first_key(), 2);
}

/* Permissions do not stop root, so something else stands in the way each time. */
TEST(a_folder_that_cannot_be_written_costs_only_the_file) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(4));
    tuning *t = with_one_entry();
    const char *before = read_file(CACHE);
    ck_assert_int_eq(mkdir(in_folder("cube/tuning.new"), S_IRWXU), 0);
    t->options.tag = 1;
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_str_eq(read_file(CACHE), before);

    use_new_folder();
    write_file(in_folder("cube"), "", 0);
    OK(TUNE(t, increment, x));
    EXPECT_BEST(t, QUICK, CUBE_TUNE_MEASURED);
    OK(TUNE(t, increment, x));
    EXPECT_BEST(t, QUICK, CUBE_TUNE_FROM_MEMORY);
}

TEST(the_draft_of_a_writer_that_died_does_not_stop_the_next) {
    tuning *t = with_one_entry();
    write_file(in_folder("cube/tuning.new"), "cube-tu", 7);
    t->options.tag = 1;
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert_int_eq(count_entries(), 2);
    ck_assert_ptr_null(read_file(in_folder("cube/tuning.new")));
}

enum { PROCESSES = 4, ENTRIES_EACH = 20 };

/* After each write, the entry that was there from the start must still be found. */
static bool add_entries(tuning *t, int process) {
    bool good = true;
    for (int i = 1; i <= ENTRIES_EACH && good; i++) {
        t->options.tag = (uint64_t)process * ENTRIES_EACH + (uint64_t)i;
        good = ask(t) == CUBE_TUNE_MEASURED;
        t->options.tag = 0;
        good = good && ask(t) == CUBE_TUNE_FROM_FILE;
    }
    return good;
}

TEST(processes_that_write_at_once_lose_no_entry) {
    SKIP_UNLESS(device.backend != CUBE_BACKEND_CUDA && !ON_OPENCL,
                "a child cannot use its parent's GPU");
    tuning *t = with_one_entry();
    pid_t children[PROCESSES];
    int succeeded = 0;
    for (int process = 0; process < PROCESSES; process++) {
        children[process] = fork();
        if (children[process] == 0)
            _exit(add_entries(t, process) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    for (int process = 0, status; process < PROCESSES; process++)
        succeeded += children[process] > 0 && waitpid(children[process], &status, 0) > 0 && !status;
    ck_assert_int_eq(succeeded, PROCESSES);
    ck_assert_int_eq(count_entries(), 1 + PROCESSES * ENTRIES_EACH);
    for (t->options.tag = 0; t->options.tag <= PROCESSES * ENTRIES_EACH; t->options.tag++)
        ck_assert_int_eq(ask(t), CUBE_TUNE_FROM_FILE);
}

TEST(a_fifo_in_the_place_of_a_file_holds_nothing_up) {
    struct stat facts;
    cube_module *module;
    tuning *t = with_one_entry();
    ck_assert(unlink(CACHE) == 0 && unlink(in_folder("cube/tuning.lock")) == 0);
    ck_assert_int_eq(mkfifo(CACHE, S_IRWXU), 0);
    ck_assert_int_eq(mkfifo(in_folder("cube/tuning.lock"), S_IRWXU), 0);
    ck_assert_int_eq(ask(t), CUBE_TUNE_MEASURED);
    ck_assert(stat(CACHE, &facts) == 0 && S_ISFIFO(facts.st_mode));
    FAILS(CUBE_ERROR_INVALID, cube_module_load(client, &module, CACHE), "not a regular file");
}
