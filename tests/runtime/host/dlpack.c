/* DLPack, with whichever version of its header is installed. */
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>

/* An older header gets what 1.0 added, which has no typedef. */
#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_MAJOR_VERSION 1
#define DLPACK_MINOR_VERSION 0
#define DLPACK_FLAG_BITMASK_READ_ONLY 1UL
struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
};
#endif

#include <cube/dlpack.h>
#endif

#include "steps.h"

#ifdef CUBE_DLPACK_H
static int deletions;

static void count_deletion(DLManagedTensor *managed) {
    (void)managed;
    deletions++;
}

TEST(every_dtype_makes_the_round_trip_with_no_copy) {
    SKIP_UNLESS(!ON_OPENCL, "its tensors do not cross DLPack");
    static const uint8_t codes[] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 4, 2, 2, 6, 10, 12};
    for (cube_dtype dtype = CUBE_I8; dtype <= CUBE_E5M2; dtype++) {
        const cube_tensor whole = zeros(dtype, cube_shape(3, 4));
        const cube_tensor view = cube_transpose(cube_slice(whole, 1, 1, 3), 0, 1);
        DLManagedTensor *managed;
        cube_tensor back;
        OK(cube_to_dlpack(client, &managed, view, NULL));
        const DLTensor *seen = &managed->dl_tensor;
        ck_assert(seen->dtype.code == codes[dtype - 1] && seen->dtype.lanes == 1);
        ck_assert(seen->ndim == 2 && seen->shape[0] == 2 && seen->strides[1] == 4);
        ck_assert_int_eq(seen->device.device_type, device.backend == CUBE_BACKEND_CUDA ? 2 : 1);
        OK(cube_from_dlpack(client, &back, managed, cube_stream(client)));
        ck_assert(back.dtype == dtype && cube_same_view(client, back, view));
        OK(cube_free(client, whole));
        ck_assert_uint_gt(usage_of(client).bytes, 0);
        OK(cube_free(client, back));
        OK(cube_wait(client));
        ck_assert_uint_eq(usage_of(client).bytes, 0);
    }
}

TEST(an_import_honours_offsets_and_calls_the_deleter_only_if_it_succeeds) {
    SKIP_UNLESS(!ON_OPENCL, "its tensors do not cross DLPack");
    DLManagedTensor *exported;
    cube_tensor made;
    OK(cube_to_dlpack(client, &exported, counting(CUBE_I32, cube_shape(6), 0), NULL));
    DLManagedTensor sound = {exported->dl_tensor, NULL, count_deletion};
    sound.dl_tensor.shape = (int64_t[]){2, 2};
    sound.dl_tensor.ndim = 2;
    sound.dl_tensor.strides = NULL;
    sound.dl_tensor.byte_offset = 8;
    deletions = 0;
#define REFUSED(change, status, words) \
    do { \
        DLManagedTensor spoilt = sound; \
        spoilt.dl_tensor.change; \
        FAILS(status, cube_from_dlpack(client, &made, &spoilt, NULL), \
              "cube_from_dlpack: ", words); \
    } while (0)
    REFUSED(ndim = 9, CUBE_ERROR_LIMIT, "rank 9");
    REFUSED(dtype.lanes = 4, CUBE_ERROR_UNSUPPORTED, "4 lanes");
    REFUSED(device.device_type = kDLOpenCL, CUBE_ERROR_INVALID, "device type 4");
    REFUSED(strides = ((int64_t[]){-2, 1}), CUBE_ERROR_INVALID, "negative");
    REFUSED(shape = ((int64_t[]){-2, 1}), CUBE_ERROR_INVALID, "-2");
    REFUSED(byte_offset = 1, CUBE_ERROR_INVALID, "not aligned");
    FAILS(CUBE_ERROR_INVALID, cube_from_dlpack(client, &made, NULL, NULL), "NULL");
    OK(cube_wrap_dlpack(client, &made, &sound.dl_tensor));
    OK(cube_free(client, made));
    OK(cube_from_dlpack(client, &made, &sound, NULL));
    EXPECT(made, 2, 3, 4, 5);
    ck_assert_int_eq(deletions, 0);
    OK(cube_free(client, made));
    OK(cube_wait(client));
    ck_assert_int_eq(deletions, 1);
    exported->deleter(exported);
    FAILS(CUBE_ERROR_INVALID, cube_to_dlpack(client, &exported, made, NULL),
          "cube_to_dlpack: ", "stale");
}

TEST(a_negative_stride_that_reaches_no_element_is_taken) {
    SKIP_UNLESS(!ON_OPENCL, "its tensors do not cross DLPack");
    DLManagedTensor *exported;
    cube_tensor made;
    OK(cube_to_dlpack(client, &exported, counting(CUBE_I32, cube_shape(3), 0), NULL));
    DLTensor flipped = exported->dl_tensor;
    flipped.ndim = 3;
    flipped.shape = (int64_t[]){1, 3, 1};
    flipped.strides = (int64_t[]){-3, 1, INT64_MIN};
    OK(cube_wrap_dlpack(client, &made, &flipped));
    ck_assert(cube_is_contiguous(made));
    OK(ADD(client, made, TENSOR(CUBE_I32, 10, 10, 10)));
    EXPECT(made, 10, 11, 12);
    flipped.shape = (int64_t[]){2, 0, 1};
    OK(cube_wrap_dlpack(client, &made, &flipped));
    exported->deleter(exported);
}
#endif

TEST(a_versioned_tensor_keeps_its_read_only_flag) {
    SKIP_UNLESS(!ON_OPENCL, "its tensors do not cross DLPack");
#ifdef DLPACK_MAJOR_VERSION
    const cube_tensor x = cube_read_only(TENSOR(CUBE_I32, 1, 2));
    struct DLManagedTensorVersioned *managed;
    DLManagedTensor *plain;
    cube_tensor back;
    FAILS(CUBE_ERROR_INVALID, cube_to_dlpack(client, &plain, x, NULL), "read-only");
    OK(cube_to_dlpack_versioned(client, &managed, x, NULL));
    managed->version.major++;
    FAILS(CUBE_ERROR_UNSUPPORTED, cube_from_dlpack_versioned(client, &back, managed, NULL),
          "version 2");
    managed->version.major--;
    OK(cube_from_dlpack_versioned(client, &back, managed, NULL));
    ck_assert(cube_is_read_only(back));
    EXPECT(back, 1, 2);
#else
    SKIP_UNLESS(false, "there is no dlpack.h");
#endif
}
