/* Checking a launch's arguments, and packing them as the kernel's argument block. */
#include <math.h>
#include <string.h>

#include "launch.h"

static const char *kind_text(const cube_argument *argument) {
    return cube__holds_tensor(argument)             ? "a tensor"
           : argument->kind == CUBE__ARGUMENT_VALUE ? "a cube_by_value"
           : argument->kind == CUBE__ARGUMENT_LIST  ? "a cube_list"
           : argument->kind == CUBE__ARGUMENT_TEXT  ? "a cube_text"
                                                    : "a number";
}

text cube__argument_text(const cube_argument *argument) {
    text value = {""};
    if (argument->kind == CUBE__ARGUMENT_REAL)
        cube__append(&value, "%.15g", argument->as.real);
    else if (argument->kind == CUBE__ARGUMENT_SIGNED)
        cube__append(&value, "%lld", (long long)argument->as.integer);
    else if (argument->kind == CUBE__ARGUMENT_UNSIGNED)
        cube__append(&value, "%llu", (unsigned long long)argument->as.integer);
    else
        cube__append(&value, "%s", kind_text(argument));
    return value;
}

static cube_status refuse_number(const cube_argument *number, cube_dtype dtype) {
    return FAIL(CUBE_ERROR_INVALID, "%s does not fit in %s", cube__argument_text(number).chars,
                cube_dtype_name(dtype));
}

/* A float parameter takes any number that stays finite, rounded to nearest. */
static cube_status pack_real(const cube_argument *number, cube_dtype dtype, void *field) {
#define AS(Real) \
    (number->kind == CUBE__ARGUMENT_REAL     ? (Real)number->as.real \
     : number->kind == CUBE__ARGUMENT_SIGNED ? (Real)(int64_t)number->as.integer \
                                             : (Real)number->as.integer)
    const double twice = AS(double);
    const float single = AS(float);
    if (dtype == CUBE_F32 && isinf(single) && !isinf(twice))
        return refuse_number(number, dtype);
    memcpy(field, dtype == CUBE_F32 ? (const void *)&single : &twice, cube_dtype_size(dtype));
    return CUBE_OK;
}

/* An integer parameter takes only a value that it holds exactly. */
static cube_status pack_integer(const cube_argument *number, cube_dtype dtype, void *field) {
    uint64_t bits = number->as.integer;
    bool negative = number->kind == CUBE__ARGUMENT_SIGNED && (int64_t)bits < 0;
    if (number->kind == CUBE__ARGUMENT_REAL) {
        const double real = number->as.real;
        if (!(real >= -0x1p63 && real < 0x1p64) || real != trunc(real))
            return refuse_number(number, dtype);
        negative = real < 0;
        bits = negative ? (uint64_t)(int64_t)real : (uint64_t)real;
    }
    const size_t bytes = cube_dtype_size(dtype);
    const bool is_signed = cube_traits_of(dtype).kind == CUBE_CLASS_SIGNED;
    const uint64_t highest = dtype == CUBE_BOOL ? 1 : UINT64_MAX >> (64 - 8 * bytes + is_signed);
    if (negative ? !is_signed || ~bits > highest : bits > highest)
        return refuse_number(number, dtype);
    memcpy(field, &bits, bytes);
    return CUBE_OK;
}

cube_status cube__pack_scalar(const cube_argument *argument, cube_dtype dtype, void *field) {
    if (argument->kind < CUBE__ARGUMENT_SIGNED || argument->kind > CUBE__ARGUMENT_REAL)
        return FAIL(CUBE_ERROR_INVALID, "%s is given, but the parameter takes a scalar %s",
                    kind_text(argument), cube_dtype_name(dtype));
    return dtype == CUBE_F32 || dtype == CUBE_F64 ? pack_real(argument, dtype, field)
                                                  : pack_integer(argument, dtype, field);
}

/* "(i32, (f32, f32))", from the end of a tuple's kinds and shape: see detail/value/tuple.h. */
static text layout_text(const uint64_t *layout) {
    const uint64_t shape = layout[1];
    int leaves = __builtin_popcountll(shape & ~(shape >> 1) & 0x5555555555555555U);
    text spelled = {""};
    uint64_t previous = CUBE__OPEN_TOKEN;
    for (int bit = 58; bit >= 0; bit -= 2) {
        const uint64_t token = shape >> bit & 3;
        if (!token)
            continue;
        if (previous != CUBE__OPEN_TOKEN && token != CUBE__CLOSE_TOKEN)
            cube__append(&spelled, ", ");
        if (token == CUBE__LEAF_TOKEN) {
            const uint64_t dtype = --leaves < 15 ? layout[0] >> 4 * leaves & 15 : 0;
            cube__append(&spelled, "%s", dtype ? cube_dtype_name((cube_dtype)dtype) : "struct");
        } else {
            cube__append(&spelled, token == CUBE__OPEN_TOKEN ? "(" : ")");
        }
        previous = token;
    }
    return spelled;
}

static cube_status pack_value(const cube_argument *argument, const cube__parameter *parameter,
                              void *field) {
    const cube_dtype dtype = (cube_dtype)parameter->dtype;
    if (argument->kind != CUBE__ARGUMENT_VALUE)
        return FAIL(CUBE_ERROR_INVALID, "%s is given, but the parameter takes a cube_by_value",
                    kind_text(argument));
    const bool has_tuple =
        argument->layout[1] != CUBE__LEAF_TOKEN || parameter->details[1] != CUBE__LEAF_TOKEN;
    if (has_tuple && memcmp(argument->layout, parameter->details, sizeof argument->layout) != 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "the value is %s, but the parameter takes %s; cube_make converts a tuple",
                    layout_text(argument->layout).chars, layout_text(parameter->details).chars);
    if (argument->bytes != cube_dtype_size(dtype))
        return FAIL(CUBE_ERROR_INVALID, "the value has %zu bytes, but the parameter has %zu",
                    (size_t)argument->bytes, cube_dtype_size(dtype));
    memcpy(field, argument->as.value, argument->bytes);
    return CUBE_OK;
}

static cube_status flat_length(const cube__parameter *parameter, const region *found,
                               size_t *length) {
    const cube_tensor *tensor = found->tensor;
    if (!cube__is_contiguous(tensor))
        return FAIL(CUBE_ERROR_INVALID,
                    "shape %s with strides %s is not contiguous; to take it, give the parameter a "
                    "rank",
                    cube__sizes_text(tensor->shape, tensor->rank).chars,
                    cube__sizes_text(tensor->strides, tensor->rank).chars);
    *length = cube__elements(tensor);
    if (tensor->dtype == parameter->dtype)
        return CUBE_OK;
    const size_t bytes = *length * found->element_bytes;
    const size_t struct_bytes = cube_dtype_size((cube_dtype)parameter->dtype);
    if (bytes % struct_bytes != 0)
        return FAIL(CUBE_ERROR_INVALID, "%zu bytes are no whole number of structs of %zu bytes",
                    bytes, struct_bytes);
    *length = bytes / struct_bytes;
    return CUBE_OK;
}

static cube_status pack_view(cube_client *client, const cube__parameter *parameter,
                             const cube_argument *argument, region *found, unsigned char *field) {
    const cube_tensor *tensor = &argument->as.tensor;
    const size_t rank = parameter->rank;
    if (!cube__holds_tensor(argument))
        return FAIL(CUBE_ERROR_INVALID, "%s is given, but the parameter takes a tensor",
                    kind_text(argument));
    TRY(cube__resolve(client, tensor, found));
    if (parameter->kind == CUBE__PART || argument->kind != CUBE__ARGUMENT_TENSOR)
        TRY(cube__check_partition(parameter, argument));
    if ((uintptr_t)found->begin & (parameter->alignment - 1))
        return FAIL(CUBE_ERROR_INVALID, "its elements need an address that is a multiple of %u",
                    parameter->alignment);
    if (parameter->kind != CUBE__INPUT && tensor->cube__private.flags & TENSOR_READ_ONLY)
        return FAIL(CUBE_ERROR_INVALID, "the tensor is read-only, but the parameter is an output");
    if (parameter->kind != CUBE__INPUT && cube__repeats(tensor))
        return FAIL(
            CUBE_ERROR_INVALID,
            "an output cannot be broadcast, but shape %s with strides %s reaches one element "
            "twice",
            cube__sizes_text(tensor->shape, tensor->rank).chars,
            cube__sizes_text(tensor->strides, tensor->rank).chars);

    size_t *sizes = (size_t *)(void *)(field + sizeof found->begin);
    if (rank == 0) {
        TRY(flat_length(parameter, found, &sizes[0]));
    } else if (!(tensor->cube__private.flags & TENSOR_NONE)) {
        if (tensor->rank != rank)
            return FAIL(CUBE_ERROR_INVALID,
                        "shape %s has rank %u, but the parameter takes rank %zu",
                        cube__sizes_text(tensor->shape, tensor->rank).chars, tensor->rank, rank);
        for (size_t axis = 0; axis < rank; axis++) {
            sizes[axis] = tensor->shape[axis];
            sizes[rank + axis] = tensor->strides[axis];
        }
    }
    memcpy(field, &found->begin, sizeof found->begin);
    return cube__has_box(parameter) ? cube__check_for_bulk(parameter, found) : CUBE_OK;
}

static bool may_overlap(const region *found) {
    return !found->begin || found->tensor->cube__private.flags & TENSOR_ALIAS;
}

static cube_status check_overlaps(const cube__parameter *parameters, const region *regions,
                                  size_t count) {
    for (size_t output = 0; output < count; output++) {
        if (parameters[output].kind <= CUBE__INPUT || may_overlap(&regions[output]))
            continue;
        for (size_t other = 0; other < count; other++)
            if (other != output && !may_overlap(&regions[other]) &&
                cube__overlap(&regions[output], &regions[other]))
                return FAIL(
                    CUBE_ERROR_INVALID,
                    "the output '%s' overlaps '%s'; if that is meant, wrap one in cube_alias",
                    parameters[output].name, parameters[other].name);
    }
    return CUBE_OK;
}

cube_status cube__pack_arguments(cube_client *client, const launch_call *call, launch_plan *plan) {
    const cube__parameter *parameters = plan->kernel->parameters;
    region regions[CUBE__MAX_PARAMETERS];
    memset(plan->arguments, 0, plan->kernel->argument_bytes);
    for (size_t i = 0; i < call->count; i++) {
        const cube_argument *argument = &call->arguments[i];
        const cube_dtype dtype = (cube_dtype)parameters[i].dtype;
        unsigned char *field = plan->arguments + parameters[i].offset;
        cube_status status;
        regions[i].begin = NULL;
        if (parameters[i].kind == CUBE__SCALAR)
            status = cube__pack_scalar(argument, dtype, field);
        else if (parameters[i].kind == CUBE__BY_VALUE)
            status = pack_value(argument, &parameters[i], field);
        else
            status = pack_view(client, &parameters[i], argument, &regions[i], field);
        TRY(cube__in_argument(plan->kernel, i, status));
    }
    return check_overlaps(parameters, regions, call->count);
}
