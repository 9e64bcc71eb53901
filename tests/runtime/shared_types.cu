/* Views of dynamic shared memory are the same bytes, whatever their types. */
#include "harness/harness.h"

cube_kernel(reread_as_words, cube_out(u32, y)) {
    cube_shared_dynamic(u32, words);
    cube_shared_dynamic(f32, reals);
    cube_shared_dynamic(u16, halves);
    cube_store(words, 0, 7);
    cube_store(reals, 0, -2.0F);
    cube_store(y, 0, cube_load(words, 0));
    cube_store(halves, 0, 5);
    cube_store(y, 1, cube_load(words, 0));
}

TEST(a_store_through_one_view_shows_in_another) {
    const cube_tensor y = zeros(CUBE_U32, cube_shape(2));
    OK(cube_launch(client, reread_as_words, ONE_CUBE(1), y, cube_shared_bytes(16)));
    EXPECT(y, 0xc0000000, 0xc0000005);
}
