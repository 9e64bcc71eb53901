/* These programs are built with a release's headers, so they use nothing that 0.1.0 lacks. */
#ifndef CUBE_TESTS_COMPAT_EXPECT_H
#define CUBE_TESTS_COMPAT_EXPECT_H

#include <cube/cube.h>
#include <string.h>

/* The exit status of a program that cannot run on this device. */
enum { EXIT_SKIPPED = 77 };

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

/* The call returns this status, and its sentence holds these words. */
#define EXPECT_ERROR(status, call, words) \
    EXPECT((call) == (status) && strstr(cube_last_error(), words))

/* A tensor of f32 holds these values in row-major order, to about five digits. */
#define EXPECT_VALUES(client, tensor, ...) \
    do { \
        const f32 wanted[] = {__VA_ARGS__}; \
        f32 found[sizeof wanted / sizeof *wanted]; \
        CUBE_CHECK(cube_read(client, tensor, found, sizeof found)); \
        for (size_t at = 0; at < sizeof wanted / sizeof *wanted; at++) \
            EXPECT(fabsf(found[at] - wanted[at]) <= 1e-5F * (1 + fabsf(wanted[at]))); \
    } while (0)

static inline void expect(bool holds, const char *condition, const char *file, int line) {
    if (holds)
        return;
    (void)fprintf(stderr, "%s:%d: expected %s\nthe last error: %s\n", file, line, condition,
                  cube_last_error());
    exit(EXIT_FAILURE);
}

/* The device is $CUBE_DEVICE. */
static inline cube_client *open_client(cube_device_info *info) {
    cube_client *client;
    CUBE_CHECK(cube_open(&client, NULL));
    if (info)
        CUBE_CHECK(cube_info(client, info));
    return client;
}

/* 1, 2, 3, ... as f32, in row-major order. */
static inline cube_tensor counting(cube_client *client, cube_shape shape) {
    f32 values[64];
    cube_tensor made;
    for (int i = 0; i < 64; i++)
        values[i] = (f32)(i + 1);
    CUBE_CHECK(cube_upload(client, &made, CUBE_F32, shape, values));
    return made;
}

static inline cube_tensor zeros(cube_client *client, cube_dtype dtype, cube_shape shape) {
    cube_tensor made;
    CUBE_CHECK(cube_zeros(client, &made, dtype, shape));
    return made;
}

#endif
