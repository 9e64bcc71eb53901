/* A container's share of the CPU, read from a made-up /proc and /sys. */
#include "../../../src/host/backend/cpu/quota.h"

#include <sys/stat.h>

#include "../harness/harness.h"
#include "../tune/folder.h"

#define GROUPS "proc/self/cgroup"
#define TOP "sys/fs/cgroup/"

static void put(const char *name, const char *contents) {
    char *path = in_folder(name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    write_file(path, contents, strlen(contents));
}

#define EXPECT_CORES(cores) ck_assert_uint_eq(cube__cpu_quota(in_folder("")), cores)

TEST(the_least_quota_above_the_process_counts) {
    use_new_folder();
    EXPECT_CORES(UINT64_MAX);
    put(GROUPS, "0::/pods/ours\n");
    put(TOP "pods/ours/cpu.max", "max 100000\n");
    put(TOP "pods/theirs/cpu.max", "100000 100000\n");
    EXPECT_CORES(UINT64_MAX);
    put(TOP "pods/ours/cpu.max", "450000 100000\n");
    EXPECT_CORES(5);
    put(TOP "pods/cpu.max", "150000 50000\n");
    EXPECT_CORES(3);
    put(TOP "cpu.max", "1000 100000\n");
    EXPECT_CORES(1);
    put(GROUPS, "0::/\n");
    EXPECT_CORES(1);
}

TEST(a_quota_of_version_1_is_found_at_the_top_of_its_mount) {
    use_new_folder();
    put(GROUPS, "nonsense\n5:cpuset:/other\n4:cpuacct,cpu:/docker/f00\n0::/\n");
    put(TOP "cpu/other/cpu.cfs_quota_us", "1\n");
    put(TOP "cpu/other/cpu.cfs_period_us", "1\n");
    put(TOP "cpu/cpu.cfs_quota_us", "-1\n");
    put(TOP "cpu/cpu.cfs_period_us", "100000\n");
    EXPECT_CORES(UINT64_MAX);
    put(TOP "cpu/cpu.cfs_quota_us", "200000\n");
    EXPECT_CORES(2);
    put(TOP "cpu/cpu.cfs_period_us", "0\n");
    EXPECT_CORES(UINT64_MAX);
}
