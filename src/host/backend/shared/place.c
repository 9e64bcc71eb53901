#include "place.h"

#include <string.h>

static void split(uint64_t flat, const uint32_t *sizes, uint32_t *xyz) {
    const bool in_first_row = flat < sizes[0];
    xyz[0] = (uint32_t)(in_first_row ? flat : flat % sizes[0]);
    xyz[1] = (uint32_t)(in_first_row ? 0 : flat / sizes[0] % sizes[1]);
    xyz[2] = (uint32_t)(in_first_row ? 0 : flat / sizes[0] / sizes[1]);
}

void cube__move_to_unit(cube__place *first, uint32_t unit) {
    first->unit = unit;
    first->unit_end = unit + 1;
    first->absolute += unit;
    split(unit, first->units, first->unit_xyz);
}

cube__place cube__place_of(const launch_plan *plan, void *runtime, uint64_t cube, uint32_t unit) {
    cube__place place = {.runtime = runtime, .cube = cube};
    place.absolute = cube * plan->units[0] * plan->units[1] * plan->units[2];
    memcpy(place.cubes, plan->cubes, sizeof place.cubes);
    memcpy(place.units, plan->units, sizeof place.units);
    split(cube, plan->cubes, place.cube_xyz);
    cube__move_to_unit(&place, unit);
    return place;
}

/* Keeps the end of a text that is too long, since that holds a file's name. */
static void copy_end(char *to, size_t size, const char *from) {
    const size_t length = strlen(from);
    const size_t kept = length < size ? length : size - 1;
    memcpy(to, from + length - kept, kept + 1);
}

void cube__name_fault(cube_fault *fault, const launch_plan *plan, const char *view) {
    copy_end(fault->kernel, sizeof fault->kernel, plan->kernel->name);
    copy_end(fault->view, sizeof fault->view, view);
}

void cube__locate_fault(cube_fault_place *place, const launch_plan *plan, cube__site site,
                        uint64_t cube, uint32_t unit) {
    copy_end(place->file, sizeof place->file, site.file);
    place->line = site.line;
    split(cube, plan->cubes, place->cube);
    split(unit, plan->units, place->unit);
}
