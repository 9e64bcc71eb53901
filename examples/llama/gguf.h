/* Reads the header of a GGUF file, of version 2 or 3. All that it gives points into the file. */
#ifndef LLAMA_GGUF_H
#define LLAMA_GGUF_H

#include "../common/program.h"

typedef struct gguf_text {
    const char *chars;
    size_t length;
} gguf_text;

/* For "%.*s". */
#define GGUF_SHOWN(text) (int)cube_min((text).length, (size_t)80), (text).chars

/* A number, or text. An array has neither. */
typedef struct gguf_value {
    gguf_text key, text;
    double number; /* NaN if it is none */
} gguf_value;

typedef struct gguf_tensor {
    gguf_text name;
    cube_dtype dtype;
    cube_shape shape; /* row-major */
    size_t offset, bytes;
    bool is_taken; /* for the caller */
} gguf_tensor;

typedef struct gguf {
    const u8 *bytes;
    size_t size, value_count, tensor_count;
    gguf_value *values;
    gguf_tensor *tensors;
} gguf;

/* After success each tensor lies inside the file. Call gguf_free either way. */
cube_status gguf_parse(gguf *file, const void *bytes, size_t size);
void gguf_free(gguf *file);

bool gguf_is(gguf_text text, const char *word);

/* NULL if there is none. */
const gguf_value *gguf_value_of(const gguf *file, const char *key);
gguf_tensor *gguf_tensor_of(const gguf *file, const char *name);

#endif
