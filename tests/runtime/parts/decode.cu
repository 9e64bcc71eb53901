/* One kernel over the types of formats.h. Each instance adds a mark of its own. */
#include "formats.h"

#define CUBE_TYPES (scaled, shifted), (shifted, scaled), (f32, scaled)
#include CUBE_GENERIC_BEGIN

cube_kernel(decode, cube_in(T, x), cube_out(f32, y)) {
#if cube_type_is(T, f32)
    const f32 mark = sizeof(U) / 4.0F;
#else
    const f32 mark = cube_type_is(U, scaled) ? 0.25F : 0;
#endif
    cube_store(y, UNIT_POS, cube_typed(value_of, T)(x, UNIT_POS) + mark);
}

#include CUBE_GENERIC_END
