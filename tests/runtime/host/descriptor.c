/* Descriptors that are older or newer than the library, and the names of a config's constants. */
#include <sys/mman.h>
#include <unistd.h>

#include "../harness/harness.h"

cube_extern(store_value);

enum { VERSION_1_BYTES = offsetof(cube_kernel, extension), NEWER_FLAG = 1 << 30 };

#define HAS_CODE() SKIP_UNLESS(!ON_OPENCL, "OpenCL code is found by a descriptor's address")

/* The start of the last instance of store_value, alone, before a page that cannot be read. */
static cube_kernel *copy_of_length(size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    cube_kernel *copy = memcpy(pages + page - bytes, cube_kernel_ref(store_value),
                               bytes < sizeof *copy ? bytes : sizeof *copy);
    copy->previous = NULL;
    return copy;
}

static void expect_usable(const cube_kernel *kernel, const char *config) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(1));
    char symbol[100];
    OK(cube_launch_ref(client, kernel, ONE_CUBE(1), y));
    EXPECT(y, 8);
    FAILS(CUBE_ERROR_INVALID, cube_launch_ref(client, kernel, ONE_CUBE(1), y, cube_config(0, 0)),
          "no instance has the config [0, 0]", config);
    OK(cube_kernel_symbol(symbol, sizeof symbol, kernel, cube_types(i32)));
    ck_assert_str_eq(symbol, "store_value_Kc1_A1i32_1t1_w_Cd_i32_I8_I2");
}

static void expect_refused(const cube_kernel *kernel, const char *cause) {
    const cube_tune_options options = {.memory_only = true};
    const cube_tensor y = zeros(CUBE_I32, cube_shape(1));
    cube_tune_result best;
    char symbol[100];
    FAILS(CUBE_ERROR_UNSUPPORTED, cube_launch_ref(client, kernel, ONE_CUBE(1), y), cause);
    FAILS(CUBE_ERROR_UNSUPPORTED, cube_tune_ref(client, &best, &options, kernel, ONE_CUBE(1), y),
          cause);
    FAILS(CUBE_ERROR_UNSUPPORTED,
          cube_kernel_symbol(symbol, sizeof symbol, kernel, cube_types(i32)), cause);
    EXPECT(y, 0);
}

TEST(version_1_is_read_no_further_than_its_end) {
    HAS_CODE();
    cube_kernel *kernel = copy_of_length(VERSION_1_BYTES);
    kernel->version = 1;
    expect_usable(kernel, "[8, 2]");
}

TEST(version_1_may_have_the_stray_flag_of_a_repeated_attribute) {
    HAS_CODE();
    cube_kernel *kernel = copy_of_length(VERSION_1_BYTES);
    kernel->version = 1;
    kernel->flags += 2 * CUBE__DENY_CHECKS;
    expect_usable(kernel, "[8, 2]");
}

TEST(an_extension_may_be_shorter_or_longer) {
    HAS_CODE();
    cube_kernel *shorter = copy_of_length(VERSION_1_BYTES + sizeof(size_t));
    shorter->extension.bytes = sizeof(size_t);
    expect_usable(shorter, "[8, 2]");
    cube_kernel *longer = copy_of_length(sizeof *longer + 256);
    longer->extension.bytes += 256;
    memset(longer + 1, 0xff, 256);
    expect_usable(longer, "[VALUE=8, SPARE=2]");
}

/* These are static, since only a kernel that lies in the program can be tuned. */
TEST(a_newer_version_is_refused) {
    static cube_kernel kernel;
    kernel = *cube_kernel_ref(store_value);
    kernel.version++;
    expect_refused(&kernel, "use the libcube of the headers that compiled it");
    kernel.version = 0;
    expect_refused(&kernel, "version 0");
}

TEST(an_unknown_flag_refuses_only_its_own_instance) {
    HAS_CODE();
    static cube_kernel first, last;
    first = *cube_kernel_ref(store_value)->previous;
    first.flags |= NEWER_FLAG;
    expect_refused(&first, "lacks (flags 0x40000000)");

    const cube_tensor y = zeros(CUBE_I32, cube_shape(1));
    last = *cube_kernel_ref(store_value);
    last.previous = &first;
    FAILS(CUBE_ERROR_UNSUPPORTED, cube_launch_ref(client, &last, ONE_CUBE(1), y), "0x40000000");
    OK(cube_launch_ref(client, &last, ONE_CUBE(1), y, cube_config(8, 2)));
}

static void keep_reason(const cube_tune_report *report, void *reason) {
    (void)snprintf(reason, 400, "%s", report->reason);
}

TEST(tuning_shows_the_names_of_constants) {
    char reason[400];
    const cube_tune_options options = {
        .report = keep_reason, .context = reason, .seconds = 0.001, .memory_only = true};
    cube_tune_result best;
    OK(cube_tune(client, &best, &options, store_value, ONE_CUBE(1),
                 zeros(CUBE_I32, cube_shape(1))));
    ck_assert_msg(strstr(reason, "disagrees with row [VALUE=7, SPARE=-1]"), "%s", reason);
}
