/* Usage: generate SEED
 * Prints a file of random kernels, for driver.c to run. */
#include <stdlib.h>

#include "generator.h"

typedef struct size {
    int x, y;
} size;

/* A kernel whose units never cooperate is one that a CPU may vectorise across them. */
static void write_value(scope *in, bool cooperates) {
    const int lane = below(3) ? below(LANE_TYPES) : F32 + below(2);
    const type of = {lane, below(3) ? 1 : 2 << below(3)};
    printf("    ");
    if (cooperates && below(2)) {
        write_pattern(in, pattern_for(statements, of), of, 1);
    } else {
        printf("cube_let(v%d, ", in->number);
        write_pattern(in, pattern_for(operations, of), of, 1);
        printf(");");
    }
    printf("\n    KEEP%s(%s, %d);\n", of.lanes > 1 ? "_LANES" : "", type_names[lane], in->number);
    add_variable(in, of, 'v', in->number);
}

static size write_unit_kernel(int index) {
    static const size sizes[] = {{1, 1},   {20, 1},  {32, 1}, {33, 1}, {64, 1},
                                 {100, 1}, {128, 1}, {7, 9},  {16, 4}};
    const size units = ONE_OF(sizes);
    scope in = {.has_inputs = true};
    printf("cube_kernel(kernel%d, FLAT_PARAMETERS", index);
    if (below(2))
        printf(", cube_units(%d, %d)", units.x, units.y);
    printf("%s) {\n", below(3) ? "" : ", cube_unchecked");
    for (in.number = index * VALUES; in.count < VALUES; in.number++)
        write_value(&in, index % 2);
    printf("}\n\n");
    return units;
}

int main(int count, char **words) {
    char *end = NULL;
    const unsigned long long seed = count == 2 ? strtoull(words[1], &end, 10) : 0;
    if (!end || end == words[1] || *end) {
        (void)fputs("Usage: generate SEED\n", stderr);
        return 2;
    }
    size units[KERNELS] = {{0}};
    seed_with(seed);
    printf("#include \"prelude.h\"\n\n");
    for (int index = 0; index < KERNELS; index++) {
        if (index < UNIT_KERNELS)
            units[index] = write_unit_kernel(index);
        else
            write_tile_kernel(index);
    }
    printf("const uint64_t generated_seed = %lluULL;\n\n", seed);
    printf("const cube_kernel *generated_kernel(int index, cube_xyz *units) {\n");
    for (int index = 0; index < KERNELS; index++)
        printf(
            "    if (index == %d) return *units = cube_xyz(%d, %d), cube_kernel_ref(kernel%d);\n",
            index, units[index].x, units[index].y, index);
    printf("    return NULL;\n}\n");
}
