/* Choosing a kernel's instance, and explaining why none fits. */
#include <string.h>

#include "launch.h"

/* How far an instance gets. Each step needs the ones before it. */
typedef enum fit { FITS_NOTHING, FITS_TYPES, FITS_CONFIG, FITS_COUNT, FITS_DTYPES, FITS_ALL } fit;

static bool is_view(const cube__parameter *parameter) {
    return parameter->kind >= CUBE__INPUT;
}

/* Structs are checked by size, and a flat run of them may come as plain bytes. */
bool cube__takes_dtype(const cube__parameter *parameter, const cube_tensor *tensor) {
    if (tensor->dtype == parameter->dtype || tensor->cube__private.flags & TENSOR_NONE)
        return true;
    return cube__is_struct(parameter->dtype) && !cube__is_quantised(tensor->dtype) &&
           (cube_dtype_size(tensor->dtype) == cube_dtype_size((cube_dtype)parameter->dtype) ||
            (tensor->dtype == CUBE_U8 && parameter->rank == 0));
}

static size_t count_parameters(const cube_kernel *instance) {
    size_t count = 0;
    while (instance->parameters[count].name)
        count++;
    return count;
}

/* A struct of CUBE_TYPES is known by its size alone, so unless cube_types names it, plain bytes or
 * numbers of that size do not choose it. */
static bool chooses(const cube_kernel *instance, const launch_call *call, size_t at) {
    const cube_tensor *tensor = &call->arguments[at].as.tensor;
    const uint32_t dtype = instance->parameters[at].dtype;
    for (size_t i = call->types ? call->types->rank : 0; i < 2; i++)
        if (instance->types[i] == dtype && tensor->dtype != dtype)
            return false;
    return cube__takes_dtype(&instance->parameters[at], tensor);
}

/* The index of the first tensor whose dtype the instance does not take, or the count. A bad tensor
 * passes here, so that its own error is the one reported. */
static size_t first_mismatch(const cube_kernel *instance, const launch_call *call) {
    for (size_t i = 0; i < call->count; i++) {
        const cube_tensor *tensor = &call->arguments[i].as.tensor;
        if (cube__holds_tensor(&call->arguments[i]) && is_view(&instance->parameters[i]) &&
            !chooses(instance, call, i) && tensor->cube__private.owner)
            return i;
    }
    return call->count;
}

static fit measure_fit(const cube_kernel *instance, const launch_call *call) {
    if (instance->flags & CUBE__SKIPPED)
        return FITS_NOTHING;
    for (size_t i = 0; call->types && i < call->types->rank; i++)
        if (i >= 2 || call->types->extents[i] != instance->types[i])
            return FITS_NOTHING;
    if (call->config && (call->config->rank != instance->constant_count ||
                         memcmp(call->config->extents, instance->constants,
                                instance->constant_count * sizeof *instance->constants) != 0))
        return FITS_TYPES;
    if (count_parameters(instance) != call->count)
        return FITS_CONFIG;
    if (first_mismatch(instance, call) != call->count)
        return FITS_COUNT;
    for (size_t i = 0; instance->flags & CUBE__TILED && i < call->count; i++)
        if (!cube__slab_fits(&instance->parameters[i], &call->arguments[i]))
            return FITS_DTYPES;
    return FITS_ALL;
}

static text types_text(const cube_kernel *instance) {
    const text first = cube__dtype_text(instance->types[0]);
    text row = {""};
    if (instance->types[1])
        cube__append(&row, "(%s, %s)", first.chars, cube__dtype_text(instance->types[1]).chars);
    else if (instance->types[0])
        cube__append(&row, "%s", first.chars);
    return row;
}

static text config_text(const cube_kernel *instance) {
    return instance->constant_count ? cube__config_text(instance) : (text){""};
}

/* The distinct rows among the instances that get as far as `least`, in the file's order. */
static text list_rows(const cube_kernel *kernel, const launch_call *call, fit least,
                      text (*row_text)(const cube_kernel *)) {
    enum { MOST_INSTANCES = 128 };
    const cube_kernel *found[MOST_INSTANCES];
    size_t count = 0;
    for (; kernel && count < MOST_INSTANCES; kernel = kernel->previous)
        if (!(kernel->flags & CUBE__SKIPPED) && measure_fit(kernel, call) >= least)
            found[count++] = kernel;
    text list = {""};
    for (size_t at = count; at-- > 0;) {
        const text row = row_text(found[at]);
        bool seen = false;
        for (size_t earlier = at + 1; earlier < count && !seen; earlier++)
            seen = strcmp(row_text(found[earlier]).chars, row.chars) == 0;
        if (!seen)
            cube__append(&list, "%s%s", list.chars[0] ? ", " : "", row.chars);
    }
    return list.chars[0] ? list : (text){"none"};
}

static bool has_struct_type(const cube_kernel *instance) {
    return cube__is_struct(instance->types[0]) || cube__is_struct(instance->types[1]);
}

static cube_status explain_dtypes(const cube_kernel *kernel, const cube_kernel *nearest,
                                  const launch_call *call) {
    if (!nearest->types[0] || call->types) {
        const size_t at = first_mismatch(nearest, call);
        cube__say("the tensor is %s, but the parameter takes %s",
                  cube__dtype_text(call->arguments[at].as.tensor.dtype).chars,
                  cube__dtype_text(nearest->parameters[at].dtype).chars);
        return cube__in_argument(nearest, at, CUBE_ERROR_INVALID);
    }
    text given = {""};
    for (size_t i = 0; i < call->count; i++) {
        const cube_tensor *tensor = &call->arguments[i].as.tensor;
        if (!cube__holds_tensor(&call->arguments[i]) || !tensor->cube__private.owner)
            continue;
        cube__append(&given, "%s'%s' is %s", given.chars[0] ? ", " : "",
                     nearest->parameters[i].name, cube__dtype_text(tensor->dtype).chars);
    }
    return FAIL(CUBE_ERROR_INVALID, "no instance takes these dtypes: %s; its types%s are %s%s",
                given.chars, call->config ? " with this config" : "",
                list_rows(kernel, call, FITS_COUNT, types_text).chars,
                has_struct_type(nearest) ? "; cube_reinterpret views bytes as structs" : "");
}

static cube_status explain_partition(const cube_kernel *kernel, const cube_kernel *nearest,
                                     const launch_call *call) {
    size_t at = 0;
    while (cube__slab_fits(&nearest->parameters[at], &call->arguments[at]))
        at++;
    const cube_status status =
        cube__check_partition(&nearest->parameters[at], &call->arguments[at]);
    if (nearest->constant_count && !call->config)
        cube__say("%s; none of the configs %s fits", cube_last_error(),
                  list_rows(kernel, call, FITS_DTYPES, config_text).chars);
    return cube__in_argument(nearest, at, status);
}

static cube_status explain(const cube_kernel *kernel, const cube_kernel *nearest, fit best,
                           const launch_call *call) {
    text list = {""};
    switch (best) {
    case FITS_NOTHING:
        if (!call->types)
            return FAIL(CUBE_ERROR_INVALID, "every instance is skipped");
        for (size_t i = 0; i < call->types->rank; i++)
            cube__append(&list, "%s%s", i ? ", " : "",
                         cube__dtype_text((uint32_t)call->types->extents[i]).chars);
        return FAIL(CUBE_ERROR_INVALID, "no instance has cube_types(%s); its types are %s",
                    list.chars, list_rows(kernel, call, FITS_NOTHING, types_text).chars);
    case FITS_TYPES:
        return FAIL(CUBE_ERROR_INVALID, "no instance has the config %s; its configs are %s",
                    cube__sizes_text(call->config->extents, call->config->rank).chars,
                    list_rows(kernel, call, FITS_TYPES, config_text).chars);
    case FITS_CONFIG:
        for (const cube__parameter *parameter = nearest->parameters; parameter->name; parameter++)
            cube__append(&list, "%s%s", list.chars[0] ? ", " : "", parameter->name);
        return FAIL(CUBE_ERROR_INVALID, "it takes %zu arguments (%s), but the launch gives %zu",
                    count_parameters(nearest), list.chars, call->count);
    case FITS_DTYPES:
        return explain_partition(kernel, nearest, call);
    default:
        return explain_dtypes(kernel, nearest, call);
    }
}

static cube_status choose(const cube_kernel *kernel, const launch_call *call, fit enough,
                          const cube_kernel **chosen) {
    fit best = FITS_NOTHING;
    *chosen = kernel;
    /* The chain runs backwards, so of equal fits the last one seen is the file's first. */
    for (const cube_kernel *instance = kernel; instance; instance = instance->previous) {
        fit reached = measure_fit(instance, call);
        reached = reached < enough ? reached : enough;
        if (reached >= best) {
            best = reached;
            *chosen = instance;
        }
    }
    return best == enough ? cube__check_flags(*chosen) : explain(kernel, *chosen, best, call);
}

cube_status cube__choose_instance(const cube_kernel *kernel, const launch_call *call,
                                  const cube_kernel **chosen) {
    return choose(kernel, call, FITS_ALL, chosen);
}

cube_status cube__find_instance(const cube_kernel *kernel, const launch_call *call,
                                const cube_kernel **chosen) {
    return choose(kernel, call, FITS_CONFIG, chosen);
}
