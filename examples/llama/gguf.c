#include "gguf.h"

enum { MOST_ENTRIES = 16384, TEXT = 8, ARRAY = 9 };

/* A value's type, by its number in the file. */
static const cube_dtype value_types[] = {
    CUBE_U8,  CUBE_I8, CUBE_U16,        CUBE_I16, CUBE_U32, CUBE_I32,
    CUBE_F32, CUBE_U8, [10] = CUBE_U64, CUBE_I64, CUBE_F64};

/* A tensor's. */
static const struct {
    const char *name;
    cube_dtype dtype;
} tensor_types[] = {{"F32", CUBE_F32},
                    {"F16", CUBE_F16},
                    {"Q4_0", CUBE_Q4_0},
                    {"Q4_1", 0},
                    [6] = {"Q5_0", CUBE_Q5_0},
                    {"Q5_1", 0},
                    {"Q8_0", CUBE_Q8_0},
                    {"Q8_1", 0},
                    {"Q2_K", 0},
                    {"Q3_K", 0},
                    {"Q4_K", CUBE_Q4_K},
                    {"Q5_K", 0},
                    {"Q6_K", CUBE_Q6_K},
                    [20] = {"IQ4_NL", 0},
                    [23] = {"IQ4_XS", 0},
                    [30] = {"BF16", CUBE_BF16}};

typedef struct reader {
    gguf *file;
    size_t at;
} reader;

static cube_status skip(reader *from, u64 count, size_t each) {
    if (count > (from->file->size - from->at) / each)
        return INVALID("it is truncated or damaged: at byte %zu of %zu, its header has %llu items "
                       "of %zu bytes or more",
                       from->at, from->file->size, (unsigned long long)count, each);
    from->at += count * each;
    return CUBE_OK;
}

static cube_status read_whole(reader *from, u64 *number, size_t bytes) {
    *number = 0;
    CUBE_TRY(skip(from, 1, bytes));
    memcpy(number, from->file->bytes + from->at - bytes, bytes);
    return CUBE_OK;
}

static cube_status read_text(reader *from, gguf_text *text) {
    CUBE_TRY(read_whole(from, &text->length, 8));
    text->chars = (const char *)from->file->bytes + from->at;
    return skip(from, text->length, 1);
}

static double number_in(u64 bits, cube_dtype dtype) {
    const cube_dtype_traits traits = cube_traits_of(dtype);
    if (traits.kind == CUBE_CLASS_FLOAT)
        return dtype == CUBE_F32 ? cube_bitcast(f32, (u32)bits) : cube_bitcast(f64, bits);
    const bool negative = traits.kind == CUBE_CLASS_SIGNED && bits >> (traits.bits - 1);
    return (double)bits - (negative ? ldexp(1, (int)traits.bits) : 0);
}

static cube_status read_value(reader *from, gguf_value *value) {
    u64 type, count = 1, bits;
    *value = (gguf_value){.text = {"", 0}, .number = NAN};
    CUBE_TRY(read_text(from, &value->key));
    CUBE_TRY(read_whole(from, &type, 4));
    const bool is_array = type == ARRAY;
    if (is_array) {
        CUBE_TRY(read_whole(from, &type, 4));
        CUBE_TRY(read_whole(from, &count, 8));
    }
    if (type == ARRAY || type >= sizeof value_types / sizeof *value_types)
        return INVALID("'%.*s' holds values of type %u, which this example lacks",
                       GGUF_SHOWN(value->key), (u32)type);
    if (type == TEXT) {
        gguf_text ignored;
        CUBE_TRY(skip(&(reader){from->file, from->at}, count, 8));
        for (u64 i = 0; i < count; i++)
            CUBE_TRY(read_text(from, is_array ? &ignored : &value->text));
        return CUBE_OK;
    }
    if (is_array)
        return skip(from, count, cube_dtype_size(value_types[type]));
    CUBE_TRY(read_whole(from, &bits, cube_dtype_size(value_types[type])));
    value->number = number_in(bits, value_types[type]);
    return CUBE_OK;
}

/* The file lists the last axis first. */
static cube_status read_tensor(reader *from, gguf_tensor *tensor) {
    u64 type;
    cube_shape *shape = &tensor->shape;
    CUBE_TRY(read_text(from, &tensor->name));
    CUBE_TRY(read_whole(from, &shape->rank, 4));
    if (shape->rank < 1 || shape->rank > 4)
        return INVALID("'%.*s' has %zu axes, where 1 to 4 are allowed", GGUF_SHOWN(tensor->name),
                       shape->rank);
    for (size_t axis = shape->rank; axis-- > 0;)
        CUBE_TRY(read_whole(from, &shape->extents[axis], 8));
    CUBE_TRY(read_whole(from, &type, 4));
    CUBE_TRY(read_whole(from, &tensor->offset, 8));
    const bool is_named =
        type < sizeof tensor_types / sizeof *tensor_types && tensor_types[type].name;
    if (!is_named || !(tensor->dtype = tensor_types[type].dtype))
        return cube_fail(CUBE_ERROR_UNSUPPORTED,
                         "'%.*s' has type %u (%s), and this example has F32, F16, BF16, Q8_0, "
                         "Q4_0, Q5_0, Q4_K and Q6_K",
                         GGUF_SHOWN(tensor->name), (u32)type,
                         is_named ? tensor_types[type].name : "unknown");
    const size_t block = cube_traits_of(tensor->dtype).block,
                 columns = shape->extents[shape->rank - 1];
    if (columns % block != 0)
        return INVALID("the rows of '%.*s' are no whole blocks of %zu", GGUF_SHOWN(tensor->name),
                       block);
    tensor->bytes = cube_saturating_mul(columns / block, cube_dtype_size(tensor->dtype));
    for (size_t axis = 0; axis + 1 < shape->rank; axis++)
        tensor->bytes = cube_saturating_mul(tensor->bytes, shape->extents[axis]);
    return CUBE_OK;
}

/* The tensors' offsets count from the first aligned byte after the header. */
static cube_status place_tensors(gguf *file, size_t header) {
    const gguf_value *given = gguf_value_of(file, "general.alignment");
    const double wanted = given ? given->number : 32;
    if (!(wanted >= 8 && wanted <= 1 << 30 && fmod(wanted, 8) == 0))
        return INVALID("its alignment is %g, which is no multiple of 8", wanted);
    const size_t alignment = (size_t)wanted, start = cube_div_ceil(header, alignment) * alignment;
    for (gguf_tensor *each = file->tensors; each < file->tensors + file->tensor_count; each++) {
        if (each->offset % alignment != 0)
            return INVALID("'%.*s' does not begin at a multiple of %zu bytes",
                           GGUF_SHOWN(each->name), alignment);
        each->offset = cube_saturating_add(each->offset, start);
        const size_t end = cube_saturating_add(each->offset, each->bytes);
        if (end > file->size)
            return INVALID("it is truncated: it has %zu bytes, and '%.*s' ends at %zu", file->size,
                           GGUF_SHOWN(each->name), end);
    }
    return CUBE_OK;
}

cube_status gguf_parse(gguf *file, const void *bytes, size_t size) {
    *file = (gguf){.bytes = bytes, .size = size};
    reader from = {file, 4};
    u64 version, tensors, values;
    if (size < 4 || memcmp(bytes, "GGUF", 4) != 0)
        return INVALID("it is no GGUF file, as it does not begin with those letters");
    CUBE_TRY(read_whole(&from, &version, 4));
    if (version != 2 && version != 3)
        return cube_fail(CUBE_ERROR_UNSUPPORTED,
                         "it has version %u, and this example reads little-endian files of 2 and 3",
                         (u32)version);
    CUBE_TRY(read_whole(&from, &tensors, 8));
    CUBE_TRY(read_whole(&from, &values, 8));
    CUBE_TRY(skip(&(reader){file, from.at}, tensors, 32));
    CUBE_TRY(skip(&(reader){file, from.at}, values, 13));
    if (tensors > MOST_ENTRIES || values > MOST_ENTRIES)
        return cube_fail(CUBE_ERROR_LIMIT, "it has over %d tensors or values", MOST_ENTRIES);
    file->values = calloc(values + 1, sizeof *file->values);
    file->tensors = calloc(tensors + 1, sizeof *file->tensors);
    if (!file->values || !file->tensors)
        return out_of_memory();
    for (; file->value_count < values; file->value_count++)
        CUBE_TRY(read_value(&from, &file->values[file->value_count]));
    for (; file->tensor_count < tensors; file->tensor_count++)
        CUBE_TRY(read_tensor(&from, &file->tensors[file->tensor_count]));
    return place_tensors(file, from.at);
}

void gguf_free(gguf *file) {
    free(file->values);
    free(file->tensors);
}

bool gguf_is(gguf_text text, const char *word) {
    return text.length == strlen(word) && memcmp(text.chars, word, text.length) == 0;
}

const gguf_value *gguf_value_of(const gguf *file, const char *key) {
    for (size_t i = 0; i < file->value_count; i++)
        if (gguf_is(file->values[i].key, key))
            return &file->values[i];
    return NULL;
}

gguf_tensor *gguf_tensor_of(const gguf *file, const char *name) {
    for (size_t i = 0; i < file->tensor_count; i++)
        if (gguf_is(file->tensors[i].name, name))
            return &file->tensors[i];
    return NULL;
}
