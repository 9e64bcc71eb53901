/* Random tile kernels. Each value is a tile, made from an input or from earlier tiles. */
#include "generator.h"

typedef struct tile {
    int lane, rows, columns;
} tile;

/* Writes the statement that makes tile `number` from `from`, whose number is `source`. */
typedef tile step(int number, tile from, int source);

static tile declared(int number, int lane, int rows, int columns) {
    printf("cube_tile(%s, v%d, %d, %d); ", type_names[lane], number, rows, columns);
    return (tile){lane, rows, columns};
}

static tile copied(int number, int lane, tile from, int source) {
    const tile made = declared(number, lane, from.rows, from.columns);
    printf("cube_tile_copy(v%d, v%d); ", number, source);
    return made;
}

/* Backends add and multiply floats in their own order. */
static const char *operation_for(int lane) {
    static const char *const names[] = {"CUBE_MIN", "CUBE_MAX", "CUBE_SUM", "CUBE_PROD"};
    return names[below(lane >= F32 ? 2 : LENGTH(names))];
}

static void write_load(char letter, int number, int lane) {
    const int element = below(2) ? lane : below(ELEMENT_TYPES);
    const int row = below(INPUT_ROWS) - 8;
    const int column = below(2) ? 16 * below(3) : below(INPUT_ROWS) - 8;
    printf("cube_tile_load(%c%d, x_%s, cube_at((i64)CUBE_POS + %d, %d), ", letter, number,
           type_names[element], row, column);
    write_pattern(&(scope){0}, "$K); ", (type){lane, 1}, 0);
}

static tile load(int number, tile from, int source) {
    (void)source;
    const tile made = declared(number, below(LANE_TYPES), from.rows, from.columns);
    write_load('v', number, made.lane);
    return made;
}

/* The other tile may broadcast along either axis. */
static tile zip(int number, tile from, int source) {
    const tile made = copied(number, below(2) ? from.lane : below(LANE_TYPES), from, source);
    const int lane = below(LANE_TYPES), narrow_axis = below(3);
    scope in = {0};
    add_variable(&in, (type){made.lane, 1}, 'e', 0);
    add_variable(&in, (type){lane, 1}, 'e', 1);
    printf("cube_tile(%s, w%d, %d, %d); ", type_names[lane], number,
           narrow_axis == 0 ? 1 : from.rows, narrow_axis == 1 ? 1 : from.columns);
    write_load('w', number, lane);
    printf("cube_tile_zip(v%d, e0, w%d, e1, ", number, number);
    write_pattern(&in, "cube_if((cube_tile_index(0) + cube_tile_index(1)) % 5, $a, e0));",
                  (type){made.lane, 1}, 2);
    return made;
}

static tile transpose(int number, tile from, int source) {
    const tile made = declared(number, from.lane, from.columns, from.rows);
    printf("cube_tile_transpose(v%d, v%d);", number, source);
    return made;
}

/* The result is spread out again, so that later steps have a whole tile. */
static tile reduce(int number, tile from, int source) {
    const int axis = below(2);
    const tile made = declared(number, from.lane, from.rows, from.columns);
    printf("cube_tile(%s, w%d, %d, %d); ", type_names[from.lane], number, axis ? from.rows : 1,
           axis ? 1 : from.columns);
    printf("cube_tile_reduce(w%d, v%d, %s, %d); ", number, source, operation_for(from.lane), axis);
    printf("cube_tile_copy(v%d, w%d);", number, number);
    return made;
}

static tile scan(int number, tile from, int source) {
    const tile made = copied(number, from.lane, from, source);
    const int axis = below(2), exclusive = below(2);
    printf("cube_tile_scan(v%d, %s, %d, %d);", number, operation_for(from.lane), axis, exclusive);
    return made;
}

static tile fold(int number, tile from, int source) {
    const tile made = declared(number, from.lane, from.rows, from.columns);
    printf("cube_tile_fill(v%d, cube_tile_%s(v%d));", number,
           from.lane < F32 ? "sum"
           : below(2)      ? "min"
                           : "max",
           source);
    return made;
}

void write_tile_kernel(int index) {
    static step *const steps[] = {load, zip, zip, transpose, reduce, scan, fold};
    static const tile shapes[] = {{0, 1, 1},  {0, 1, 100}, {0, 3, 128}, {0, 4, 64}, {0, 5, 7},
                                  {0, 8, 33}, {0, 16, 16}, {0, 16, 32}, {0, 37, 4}, {0, 64, 1}};
    const int planes = 1 + below(4), first = index * VALUES;
    tile tiles[VALUES];
    printf("cube_tile_kernel(kernel%d, MATRIX_PARAMETERS, cube_units(%d), cube_tile_lanes(%d)) {\n",
           index, 32 * planes, 1 << below(5));
    for (int i = 0; i < VALUES / 2; i++) {
        const int source = i ? below(i) : 0;
        step *const make = i ? ONE_OF(steps) : load;
        printf("    ");
        tiles[i] = make(first + i, i ? tiles[source] : ONE_OF(shapes), first + source);
        printf("\n    KEEP_TILE(%s, %d, %d, %d);\n", type_names[tiles[i].lane], first + i,
               tiles[i].rows, tiles[i].columns);
    }
    printf("}\n\n");
}
