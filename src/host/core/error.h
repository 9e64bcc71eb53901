/* The thread's last error, and helpers that write its sentence. */
#ifndef CUBE_HOST_CORE_ERROR_H
#define CUBE_HOST_CORE_ERROR_H

#include <cube/tensor.h>

/* Sets the sentence. The arguments may include cube_last_error() itself. */
#define cube__say(...) ((void)cube_fail(CUBE_OK, __VA_ARGS__))

/* Sets the sentence and gives the status. */
#define FAIL(status, ...) (cube__say(__VA_ARGS__), (status))

static inline cube_status cube__out_of_memory(void) {
    return FAIL(CUBE_ERROR_MEMORY, "the host is out of memory");
}

/* Returns from the function unless the call gives CUBE_OK. */
#define TRY CUBE_TRY

/* Puts "context: " before the sentence, unless the status is CUBE_OK. */
cube_status cube__within(const char *context, cube_status status);

/* Makes this the thread's last fault, with its sentence, and gives CUBE_ERROR_FAULT. */
cube_status cube__report(const cube_fault *fault);

/* The same, but the sentence stays. */
void cube__set_last_fault(const cube_fault *fault);

/* A piece of a sentence. It is cut short rather than overrun. */
typedef struct text {
    char chars[400];
} text;

__attribute__((format(printf, 2, 3))) void cube__append(text *to, const char *format, ...);

/* "[2, 3]". Sizes of 2^63 and more were negative to begin with, and are shown so. */
text cube__sizes_text(const size_t *sizes, size_t count);

#endif
