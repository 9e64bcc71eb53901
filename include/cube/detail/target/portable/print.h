/* Printing on the portable target: a unit adds a record to the log, and libcube formats it. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_PRINT_H
#define CUBE_DETAIL_TARGET_PORTABLE_PRINT_H

/* With no place to write to, it only counts. */
struct cube__log_writer {
    CUBE__GLOBAL char *to;
    uint32_t count;

    __device__ void put(uint64_t value, uint32_t bytes) {
        for (uint32_t i = 0; i < bytes; i++, count++)
            if (to)
                to[count] = (char)(value >> 8 * i);
    }

    __device__ __attribute__((noinline)) void text(const volatile char *next) {
        do
            put(*next, 1);
        while (*next++);
    }

    template <class A> __device__ void argument(A value) {
        if constexpr (std::is_convertible<A, const char *>::value)
            put(CUBE__LOG_TEXT, 1), text(value);
        else if constexpr (std::is_same<A, float>::value)
            put(CUBE__LOG_F32, 1), put(cube__f32_bits(value), 8);
        else if constexpr (std::is_same<A, double>::value)
            put(CUBE__LOG_F64, 1), put(cube__f64_bits(value), 8);
        else
            put(CUBE__LOG_INTEGER, 1), put((uint64_t)value, 8);
    }

    template <class... Arguments> __device__ void record(const char *format, Arguments... values) {
        text(format);
        (argument(values), ...);
        put(CUBE__LOG_END, 1);
    }
};

template <class... Arguments>
CUBE__DEVICE int cube__print(const char *format, Arguments... values) {
    CUBE__GLOBAL cube__portable_state *const state = cube__now.state;
    cube__log_writer counter = {NULL, 0};
    counter.record(format, values...);
    if (*(volatile CUBE__GLOBAL uint32_t *)&state->logged > CUBE__LOG_BYTES)
        return 0;
    const uint32_t first = __atomic_fetch_add(&state->logged, counter.count, __ATOMIC_RELAXED);
    if (first + counter.count <= CUBE__LOG_BYTES)
        cube__log_writer{state->log + first, 0}.record(format, values...);
    return 0;
}
#define CUBE__PRINT cube__print

#endif
