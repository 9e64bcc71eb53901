#include "checks.h"

#include "../common/check.h"
#include "../common/dtype.h"
#include "mixed.h"

cube_status cube_library_float_rows(const char *name, cube_tensor x) {
    if (!is_float_of(x.dtype, 16, 64))
        return INVALID("'%s' is %s, where f16, bf16, f32 or f64 is needed", name,
                       cube_dtype_name(x.dtype));
    return x.rank ? CUBE_OK : INVALID("'%s' has rank 0, so it has no last axis", name);
}

cube_status cube_library_mix(cube_dtype *type, const char *name, cube_tensor tensor) {
    if (*type == CUBE_F32 && is_float_of(tensor.dtype, 16, 16))
        *type = tensor.dtype;
    if (cube_is_none(tensor) || tensor.dtype == *type ||
        (tensor.dtype == CUBE_F32 && *type != CUBE_F64))
        return CUBE_OK;
    return INVALID("'%s' is %s, where %s%s is needed", name, cube_dtype_name(tensor.dtype),
                   *type == CUBE_F32 ? "f16, bf16" : cube_dtype_name(*type),
                   *type == CUBE_F64 ? "" : " or f32");
}

cube_status cube_library_mixed_column(cube_dtype *type, const char *name, cube_tensor tensor,
                                      cube_tensor x) {
    TRY(cube_library_mix(type, name, tensor));
    return cube_library_shaped(name, tensor, cube_shape(x.shape[x.rank - 1]));
}

static cube_status check_moment(cube_client *client, const char *name, cube_tensor *tensor,
                                cube_tensor x) {
    *tensor = cube_library_optional(*tensor);
    if (cube_is_none(*tensor))
        return CUBE_OK;
    TRY(cube_library_input(client, name, *tensor));
    TRY(cube_library_dtype(name, *tensor, x.dtype == CUBE_F64 ? CUBE_F64 : CUBE_F32));
    return cube_library_by_row(name, tensor, x);
}

cube_status cube_library_norm_options(cube_client *client, cube_norm_options *made,
                                      const cube_norm_options *given, cube_tensor x,
                                      uint32_t kind) {
    static const char name[] = "cube_norm_options";
    *made = given ? *given : (cube_norm_options){0};
    TRY(check_moment(client, "mean", &made->mean, x));
    TRY(check_moment(client, "rstd", &made->rstd, x));
    TRY(cube_library_reserved(name, made->reserved, sizeof made->reserved));
    TRY(cube_library_reserved(name, made->reserved8, sizeof made->reserved8));
    if (!(made->eps >= 0 && made->eps <= 1e38))
        return INVALID("eps is %g, but must be finite and not negative", made->eps);
    if (kind == RMS_NORM && !cube_is_none(made->mean))
        return INVALID("'mean' is given, but RMS norm has none");
    return CUBE_OK;
}
