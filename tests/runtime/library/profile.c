/* The names under which a profile shows the library's launches. */
#include <unistd.h>

#include "library.h"

static cube_client *open_profiled(void) {
    cube_client *profiled;
    ck_assert(setenv("CUBE_PROFILE", "1", 1) == 0);
    const cube_status status = cube_open(&profiled, device.device);
    ck_assert(unsetenv("CUBE_PROFILE") == 0);
    OK(status);
    return profiled;
}

static const char *table_on_closing(cube_client *profiled) {
    char *table = scratch(4096);
    FILE *log = tmpfile();
    const int kept = dup(STDERR_FILENO);
    ck_assert(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    const cube_status status = cube_close(profiled);
    ck_assert(dup2(kept, STDERR_FILENO) >= 0 && close(kept) == 0);
    OK(status);
    ck_assert(pread(fileno(log), table, 4095, 0) >= 0 && fclose(log) == 0);
    return table;
}

static cube_tensor square(cube_client *owner, cube_dtype dtype) {
    cube_tensor x;
    OK(cube_zeros(owner, &x, dtype, cube_shape(1, 1, 8, 8)));
    return x;
}

TEST(a_profile_names_the_call_and_not_its_kernels) {
    static const char *const names[] = {" softmax", " layer_norm", " rms_norm", " reduce",
                                        " scan",    " matmul",     " attention"};
    cube_client *profiled = open_profiled();
    const cube_tensor x = square(profiled, CUBE_F32), out = square(profiled, CUBE_F32);
    OK(cube_softmax(profiled, out, x));
    OK(cube_layer_norm(profiled, out, x, CUBE_NONE, CUBE_NONE, NULL));
    OK(cube_rms_norm(profiled, out, x, CUBE_NONE, NULL));
    OK(cube_reduce(profiled, cube_index(out, 3, 0), x, CUBE_SUM, 3));
    OK(cube_scan(profiled, square(profiled, CUBE_I32), x, CUBE_SUM, 3, false));
    OK(cube_matmul(profiled, out, x, x, NULL));
    OK(cube_attention(profiled, out, x, x, x, NULL));
    REFUSED(cube_softmax(profiled, CUBE_NONE, x), "'out' is CUBE_NONE");
    ck_assert_ptr_null(cube_name_launches(NULL));

    const char *table = table_on_closing(profiled);
    for (size_t i = 0; i < LENGTH(names); i++)
        ck_assert_msg(strstr(table, names[i]), "no%s in:\n%s", names[i], table);
    /* The scan's conversion is part of the scan. */
    ck_assert_msg(!strstr(table, "copy") && !strstr(table, "cube_library"), "%s", table);
}

TEST(the_library_keeps_a_name_that_the_user_gave) {
    static const char name[] = "first layer";
    cube_client *profiled = open_profiled();
    const cube_tensor x = square(profiled, CUBE_F32);
    (void)cube_name_launches(name);
    OK(cube_softmax(profiled, x, x));
    ck_assert_ptr_eq(cube_name_launches(NULL), name);
    OK(cube_copy(profiled, x, x));

    const char *table = table_on_closing(profiled);
    ck_assert_msg(strstr(table, name) && strstr(table, " copy") && !strstr(table, "softmax"), "%s",
                  table);
}
