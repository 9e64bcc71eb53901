/* Launching and tuning in one call from Python, on the records that _arguments.py packs. */
#include "dlpack_structs.h"

#include <cube/compile.h>
#include <cube/detail/abi/descriptor.h>
#include <cube/dlpack.h>

/* A record's kind is a cube_argument's, or one of these. Its payload is a number or an address. */
enum { FROM_DLPACK = 100, FROM_VERSIONED };
enum { READ_ONLY = 1, ALIASED = 2, TRANSPOSED = 4 };
enum { MOST_RECORDS = CUBE__MAX_PARAMETERS + 3 };

typedef struct record {
    uint16_t kind, marks;
    uint32_t detail; /* the dtype to view a tensor as, or a value's bytes */
    union {
        uint64_t bits;
        const void *address;
    };
} record;

typedef struct boxes {
    cube_argument arguments[MOST_RECORDS];
    cube_tensor borrowed[MOST_RECORDS];
    size_t borrowed_count;
} boxes;

/* `whole` is to be freed, and `view` to be used. */
CUBE__API cube_status cube_python_wrap(cube_client *client, cube_tensor *whole, cube_tensor *view,
                                       const record *from) {
    const DLTensor *given = from->address;
    bool is_read_only = from->marks & READ_ONLY;
    if (from->kind == FROM_VERSIONED) {
        const struct DLManagedTensorVersioned *versioned = from->address;
        if (versioned->version.major != DLPACK_MAJOR_VERSION)
            return cube_fail(CUBE_ERROR_UNSUPPORTED, "its DLPack has version %u, not %d",
                             versioned->version.major, DLPACK_MAJOR_VERSION);
        given = &versioned->dl_tensor;
        is_read_only |= (versioned->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    }
    CUBE_TRY(cube__import(client, whole, given, NULL, NULL, NULL));
    *view = from->detail ? cube_reinterpret(*whole, (cube_dtype)from->detail) : *whole;
    if (from->marks & TRANSPOSED)
        *view = cube_transpose(*view, -2, -1);
    if (from->marks & ALIASED)
        *view = cube_alias(*view);
    if (is_read_only)
        *view = cube_read_only(*view);
    return CUBE_OK;
}

static cube_status box(cube_client *client, boxes *into, cube_argument *one, const record *from) {
    one->kind = from->kind;
    switch (from->kind) {
    case FROM_DLPACK:
    case FROM_VERSIONED:
        one->kind = CUBE__ARGUMENT_TENSOR;
        CUBE_TRY(
            cube_python_wrap(client, &into->borrowed[into->borrowed_count], &one->as.tensor, from));
        into->borrowed_count++;
        break;
    case CUBE__ARGUMENT_TENSOR:
        one->as.tensor = from->address ? *(const cube_tensor *)from->address : CUBE_NONE;
        break;
    case CUBE__ARGUMENT_VALUE:
        if (from->detail > CUBE__MAX_VALUE_BYTES)
            return cube_fail(CUBE_ERROR_LIMIT,
                             "a value has at most %d bytes; pass more in an array",
                             CUBE__MAX_VALUE_BYTES);
        *one = cube__box_bytes(from->address, from->detail, 0, CUBE__LEAF_TOKEN);
        break;
    case CUBE__ARGUMENT_TYPES:
    case CUBE__ARGUMENT_CONFIG:
    case CUBE__ARGUMENT_SHARED:
        one->as.list = *(const cube_shape *)from->address;
        break;
    default:
        one->as.integer = from->bits;
    }
    return CUBE_OK;
}

static cube_status box_all(cube_client *client, boxes *into, const record *records, size_t count) {
    into->borrowed_count = 0;
    if (count > MOST_RECORDS)
        return cube_fail(CUBE_ERROR_LIMIT, "a kernel has at most %d parameters",
                         CUBE__MAX_PARAMETERS);
    for (size_t i = 0; i < count; i++) {
        const cube_status status = box(client, into, &into->arguments[i], &records[i]);
        if (status != CUBE_OK)
            return cube_fail(status, "argument %zu: %s", i + 1, cube_last_error());
    }
    return CUBE_OK;
}

static cube_status give_back(cube_client *client, const boxes *used, cube_status status) {
    for (size_t i = 0; i < used->borrowed_count; i++)
        (void)cube_free(client, used->borrowed[i]);
    return status;
}

/* A config that is not the instance's counts for more than all dtypes. */
static size_t misfit(const cube_kernel *instance, const cube_argument *arguments, size_t count) {
    size_t sum = 0;
    for (size_t i = 0; i < count && instance->parameters[i].name; i++)
        sum += arguments[i].kind == CUBE__ARGUMENT_TENSOR &&
               arguments[i].as.tensor.dtype != instance->parameters[i].dtype;
    for (const cube_argument *each = arguments; each < arguments + count; each++) {
        const cube_shape *list = &each->as.list;
        if (each->kind == CUBE__ARGUMENT_CONFIG)
            sum += memcmp(list->extents, instance->constants, sizeof list->extents) ? count : 0;
        for (size_t i = 0; each->kind == CUBE__ARGUMENT_TYPES && i < list->rank && i < 2; i++)
            sum += list->extents[i] != instance->types[i] ? count : 0;
    }
    return sum;
}

/* Python gives no shape for a part and no layout for a value, so both are those of the file's first
 * instance that fits. The launch then makes its own checks. */
static void complete(cube_argument *arguments, size_t count, const cube_kernel *kernel, bool cuts) {
    const cube__parameter *parameters = NULL;
    for (size_t least = SIZE_MAX; kernel; kernel = kernel->previous) {
        if (kernel->parameters && !(kernel->flags & CUBE__SKIPPED) &&
            misfit(kernel, arguments, count) <= least) {
            least = misfit(kernel, arguments, count);
            parameters = kernel->parameters;
        }
    }
    for (size_t i = 0; parameters && i < count && parameters[i].name; i++) {
        cube_argument *one = &arguments[i];
        if (one->kind == CUBE__ARGUMENT_VALUE)
            memcpy(one->layout, parameters[i].details, sizeof one->layout);
        if (cuts && parameters[i].kind == CUBE__PART && one->kind == CUBE__ARGUMENT_TENSOR) {
            one->kind = CUBE__ARGUMENT_PARTITION;
            one->as.partition.slab = (cube_shape){.rank = parameters[i].rank};
            memcpy(one->as.partition.slab.extents, parameters[i].details,
                   parameters[i].rank * sizeof(size_t));
        }
    }
}

CUBE__API cube_status cube_python_launch(cube_client *client, const cube_kernel *kernel,
                                         const cube_grid *grid, const record *records,
                                         size_t count) {
    boxes made;
    cube_status status = box_all(client, &made, records, count);
    if (status == CUBE_OK) {
        complete(made.arguments, count, kernel, true);
        status = cube_launch_boxed(client, kernel, *grid, made.arguments, count);
    }
    return give_back(client, &made, status);
}

/* Over the space if there is one, and else over the kernel's own configs. */
CUBE__API cube_status cube_python_tune(cube_client *client, cube_tune_result *best,
                                       const cube_tune_options *options, const cube_kernel *kernel,
                                       const cube_config_space *space, const cube_grid *grid,
                                       const record *records, size_t count) {
    boxes made;
    cube_status status = box_all(client, &made, records, count);
    if (status == CUBE_OK) {
        complete(made.arguments, count, kernel, false);
        status = space
                     ? cube_tune_space_boxed(client, best, &kernel, options, space, *grid,
                                             made.arguments, count)
                     : cube_tune_boxed(client, best, options, kernel, *grid, made.arguments, count);
    }
    return give_back(client, &made, status);
}
