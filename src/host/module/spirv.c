/* A SPIR-V module's definitions, and the values of its variables. */
#include "spirv.h"

#include <cube/detail/abi/description.h>
#include <string.h>

enum { MAGIC = 0x07230203, MOST_IDS = 1 << 22, DEEPEST = 8 };

static bool matches(const char *bytes, size_t size) {
    return size >= sizeof(uint32_t) && memcmp(bytes, &(uint32_t){MAGIC}, sizeof(uint32_t)) == 0;
}

cube_status cube__damaged_spirv(void) {
    return FAIL(CUBE_ERROR_INVALID, "its SPIR-V is truncated or damaged");
}

/* Which word has the result, of an instruction outside functions. */
static uint32_t result_word(uint32_t op) {
    if (op == OP_STRING || op == OP_IMPORT || (op >= OP_TYPE_VOID && op <= OP_TYPE_FUNCTION))
        return 1;
    return op == OP_UNDEF || op == OP_VARIABLE || (op >= OP_TRUE && op <= OP_FUNCTION) ? 2 : 0;
}

bool cube__is_spirv_id(const uint32_t *instruction, uint32_t index) {
    switch (op_of(instruction)) {
    case OP_LOOP_MERGE:
    case OP_SELECTION_MERGE:
    case OP_LINE:
        return false;
    case OP_STRING:
    case OP_IMPORT:
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT:
    case OP_TYPE_OPAQUE:
    case OP_LIFETIME_START:
    case OP_LIFETIME_STOP:
        return index <= 1;
    case OP_TYPE_VECTOR:
    case OP_CONSTANT:
    case OP_STORE:
    case OP_COPY:
    case OP_SWITCH:
        return index <= 2;
    case OP_LOAD:
    case OP_COPY_SIZED:
    case OP_EXTRACT:
    case OP_CAST_EXPLICIT:
    case OP_BRANCH_IF:
        return index <= 3;
    case OP_SHUFFLE:
    case OP_INSERT:
        return index <= 4;
    case OP_TYPE_POINTER:
        return index != 2;
    case OP_FUNCTION:
    case OP_VARIABLE:
    case OP_CONSTANT_OP:
        return index != 3;
    case OP_EXT_INST:
        return index != 4;
    default:
        return true;
    }
}

cube_status cube__open_spirv(spirv *file, const char *bytes, size_t size) {
    const uint32_t *words = (const void *)bytes;
    bool in_function = false;
    *file = (spirv){0};
    if (size % sizeof *words || size < HEADER_WORDS * sizeof *words || !words[BOUND_WORD] ||
        words[BOUND_WORD] > MOST_IDS)
        return cube__damaged_spirv();
    *file = (spirv){words + HEADER_WORDS, words + size / sizeof *words, words[BOUND_WORD],
                    calloc(words[BOUND_WORD], sizeof *file->defined)};
    if (!file->defined)
        return cube__out_of_memory();
    EACH_INSTRUCTION(each, file) {
        if (length_of(each) == 0 || length_of(each) > (size_t)(file->end - each))
            return cube__damaged_spirv();
        const uint32_t place = in_function ? 0 : result_word(op_of(each)),
                       id = word_of(each, place);
        if (place && (id == 0 || id >= file->bound))
            return cube__damaged_spirv();
        if (place)
            file->defined[id] = each;
        in_function = op_of(each) == OP_FUNCTION || (in_function && op_of(each) != OP_FUNCTION_END);
    }
    return in_function ? cube__damaged_spirv() : CUBE_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): a type names only earlier ones
size_t cube__spirv_size(const spirv *file, const uint32_t *type) {
    const uint32_t op = op_of(type), *inner = named_by(file, type, 2);
    if (op == OP_TYPE_INT || op == OP_TYPE_FLOAT)
        return (word_of(type, 2) + 7) / 8;
    if ((op == OP_TYPE_VECTOR || op == OP_TYPE_ARRAY) && inner < type)
        return cube__spirv_size(file, inner) *
               (op == OP_TYPE_VECTOR ? word_of(type, 3) : word_of(named_by(file, type, 3), 3));
    size_t size = op == OP_TYPE_STRUCT ? 0 : sizeof(uint64_t);
    for (uint32_t i = 2; op == OP_TYPE_STRUCT && i < length_of(type); i++)
        if (named_by(file, type, i) < type)
            size += CUBE__ROUND_UP(cube__spirv_size(file, named_by(file, type, i)), 8);
    return size;
}

typedef struct layout {
    size_t size, steps;
    char bytes[sizeof(cube__description)];
} layout;

/* Appends a constant of integers, each on its own boundary. One that is no list is all zeros. */
// NOLINTNEXTLINE(misc-no-recursion): it stops at DEEPEST
static bool lay_out(layout *to, const spirv *file, const uint32_t *type, const uint32_t *value,
                    int depth) {
    const bool is_array = op_of(type) == OP_TYPE_ARRAY;
    if (op_of(type) == OP_TYPE_INT) {
        const size_t size = word_of(type, 2) / 8;
        const uint32_t words[] = {word_of(value, 3), word_of(value, 4)};
        if (size == 0 || size > sizeof words ||
            (to->size + 2 * size - 1) / size * size > sizeof to->bytes)
            return false;
        to->size = (to->size + 2 * size - 1) / size * size;
        memcpy(to->bytes + to->size - size, words, size);
        return true;
    }
    if ((!is_array && op_of(type) != OP_TYPE_STRUCT) || depth == DEEPEST)
        return false;
    const uint32_t count = is_array ? word_of(named_by(file, type, 3), 3) : length_of(type) - 2;
    for (uint32_t i = 0; i < count; i++)
        if (++to->steps > DEEPEST * sizeof to->bytes ||
            !lay_out(to, file, named_by(file, type, is_array ? 2 : 2 + i),
                     op_of(value) == OP_COMPOSITE ? named_by(file, value, 3 + i) : NULL, depth + 1))
            return false;
    return true;
}

static cube_status list_named(cube_module *module, const spirv *file) {
    EACH_INSTRUCTION(each, file) {
        const uint32_t *found = op_of(each) == OP_NAME ? named_by(file, each, 1) : NULL;
        if (op_of(found) != OP_VARIABLE || !strstr(text_of(each, 2), "cube__"))
            continue;
        layout value = {0};
        void *data;
        if (!lay_out(&value, file, named_by(file, named_by(file, found, 1), 3),
                     named_by(file, found, 4), 0) ||
            !cube__is_wanted_variable(text_of(each, 2), value.size))
            continue;
        TRY(cube__add_variable(module, text_of(each, 2), value.size, &data));
        memcpy(data, value.bytes, value.size);
    }
    return CUBE_OK;
}

static cube_status list_variables(cube_module *module) {
    spirv file;
    const cube_status status =
        cube__open_spirv(&file, module->bytes, module->size) ?: list_named(module, &file);
    free(file.defined);
    return status;
}

const code_format cube__spirv_format = {"spirv", matches, list_variables, cube__extract_spirv};
