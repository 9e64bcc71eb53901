/* Fills in the patterns of forms.c, with random choices. */
#include <stdint.h>
#include <stdlib.h>

#include "generator.h"

#define AS_NAME(Type) #Type,
const char *const type_names[ELEMENT_TYPES] = {EACH_INPUT(AS_NAME)};

static uint64_t state;

void seed_with(unsigned long long seed) {
    state = seed;
}

/* SplitMix64. */
int below(int limit) {
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (int)((bits >> 32) * (uint64_t)limit >> 32);
}

static int bits_of(int lane) {
    return lane >= F32 ? 32 << (lane - F32) : 8 << lane % 4;
}

void add_variable(scope *in, type of, char letter, int number) {
    in->variables[in->count].of = of;
    (void)snprintf(in->variables[in->count].name, sizeof in->variables->name, "%c%d", letter,
                   number);
    in->count++;
}

const char *pattern_for(const form *table, type of) {
    const unsigned wanted = (of.lane >= F32  ? REAL
                             : of.lane >= U8 ? UNSIGNED
                                             : SIGNED) |
                            (of.lanes > 1 ? VECTOR : SCALAR);
    const char *chosen = NULL;
    for (int seen = 0; table->pattern; table++)
        if ((table->suits & wanted) == wanted && below(++seen) == 0)
            chosen = table->pattern;
    return chosen;
}

static void write_constant(int lane) {
    static const char *const reals[] = {"0",     "-0.0",     "1",         "-1",    "0.5",
                                        "2",     "-2.5",     "0.1",       "1e-40", "3e9",
                                        "-1e19", "INFINITY", "-INFINITY", "NAN"};
    const uint64_t top = 1ULL << (bits_of(lane) - 1);
    const uint64_t integers[] = {0, 1, 2, 3, 10, UINT64_MAX, top, top - 1, top + 1, top / 3};
    if (lane >= F32)
        printf("(%s)%s", type_names[lane], ONE_OF(reals));
    else
        printf("(%s)0x%llxULL", type_names[lane], (unsigned long long)ONE_OF(integers));
}

/* Any variable with as many lanes serves, through a cast. */
static bool write_variable(const scope *in, type of) {
    int chosen = -1;
    for (int i = 0, seen = 0; i < in->count; i++)
        if (in->variables[i].of.lanes == of.lanes && below(++seen) == 0)
            chosen = i;
    if (chosen < 0)
        return false;
    if (in->variables[chosen].of.lane == of.lane)
        printf("%s", in->variables[chosen].name);
    else
        printf("cube_%scast(%s, %s)", of.lanes > 1 ? "vec_" : "", type_names[of.lane],
               in->variables[chosen].name);
    return true;
}

// NOLINTBEGIN(misc-no-recursion): `depth` falls at each level.

static void write_expression(const scope *in, type of, int depth) {
    if (depth > 0 && below(4))
        write_pattern(in, pattern_for(operations, of), of, depth - 1);
    else if (below(8) == 0)
        write_pattern(in, of.lanes > 1 ? "cube_vec_splat($T, $n, $K)" : "$K", of, 0);
    else if ((in->has_inputs && below(3)) || !write_variable(in, of))
        write_pattern(in, in->has_inputs ? pattern_for(leaves, of) : "cube_vec_splat($T, $n, $s)",
                      of, 0);
}

static void write_condition(const scope *in, int depth) {
    const type compared = {below(LANE_TYPES), 1};
    write_pattern(in, pattern_for(conditions, compared), compared, depth > 0 ? depth - 1 : 0);
}

void write_pattern(const scope *in, const char *pattern, type of, int depth) {
    static const char *const folds[] = {"sum", "prod", "min", "max"};
    static const char *const updates[] = {"min", "max", "add", "sub", "and", "or", "xor"};
    const bool real = of.lane >= F32;
    const int element =
        of.lane == F32 && below(2) ? LANE_TYPES + below(ELEMENT_TYPES - LANE_TYPES) : of.lane;
    const type vector = {of.lane, 2 << below(3)};
    const int same_size = real ? I32 + of.lane - F32 : (of.lane + U8) % F32;
    for (; *pattern; pattern++) {
        if (*pattern != '$') {
            putchar(*pattern);
            continue;
        }
        // clang-format off
        switch (*++pattern) {
        case 'a': write_expression(in, of, depth); break;
        case 's': write_expression(in, (type){of.lane, 1}, depth); break;
        case 'o': write_expression(in, (type){below(LANE_TYPES), of.lanes}, depth); break;
        case 'b': write_expression(in, (type){same_size, of.lanes}, depth); break;
        case 'u': write_expression(in, (type){U32, 1}, depth); break;
        case 'v': write_expression(in, vector, depth); break;
        case 'c': write_condition(in, depth); break;
        case 'K': write_constant(of.lane); break;
        case 'T': printf("%s", type_names[of.lane]); break;
        case 'E': printf("%s", type_names[element]); break;
        case 'C': if (of.lanes == 1) printf("(%s)", type_names[of.lane]); break;
        case 'S': printf("%s", !real ? "" : of.lanes > 1 ? "SETTLED_LANES" : "SETTLED"); break;
        case 'n': printf("%d", of.lanes); break;
        case '#': printf("%d", in->number); break;
        case 'k': printf("%d", below(40)); break;
        case 'h': printf("%d", below(bits_of(of.lane))); break;
        case 'p': printf("%d", 1 << below(7)); break;
        case 'f': printf("%s", ONE_OF(folds)); break;
        case 'g': printf("%s", updates[below(real ? 2 : LENGTH(updates))]); break;
        default: abort();
        }
        // clang-format on
    }
}

// NOLINTEND(misc-no-recursion)
