#include "dtype.h"

const char *cube_dtype_name(cube_dtype dtype) {
#define NAME_CASE(name, tag, number, ...) \
    case number: \
        return #name;
    if (dtype == CUBE_BOOL)
        return "bool";
    switch ((int)dtype) {
        CUBE__ALL_TYPES(NAME_CASE, ~)
        CUBE__QUANTISED(NAME_CASE)
    default:
        return cube__is_struct(dtype) ? "struct" : "unknown";
    }
}

size_t cube_dtype_size(cube_dtype dtype) {
    return cube_traits_of(dtype).bits / 8;
}

text cube__dtype_text(uint32_t dtype) {
    text name = {""};
    if (cube__is_struct(dtype))
        cube__append(&name, "a struct of %zu bytes", cube_dtype_size((cube_dtype)dtype));
    else
        cube__append(&name, "%s", cube_dtype_name((cube_dtype)dtype));
    return name;
}
