/* What a device may have, for cube_needs and cube_device_info. The simulator has them all,
 * unless CUBE_PORTABLE=1. */
#ifndef CUBE_FEATURE_H
#define CUBE_FEATURE_H

typedef enum cube_feature {
    CUBE_FEATURE_GPU = 1,    /* any CUDA or OpenCL device */
    CUBE_FEATURE_SM80 = 2,   /* compute capability 8.0 or later */
    CUBE_FEATURE_SM90 = 4,   /* compute capability 9.0 or later */
    CUBE_FEATURE_CPU = 8,    /* the CPU backend */
    CUBE_FEATURE_SM90A = 16, /* Hopper itself, with code built for sm_90a */
    /* Only an OpenCL device may lack the rest. */
    CUBE_FEATURE_F64 = 32,
    CUBE_FEATURE_ATOMICS_64 = 64,
    CUBE_FEATURE_PLANES = 128,       /* planes of 32, for plane, cube-wide and tile operations */
    CUBE_FEATURE_EARLY_RETURN = 256, /* a barrier after some units have returned */
    CUBE_FEATURE_LONE_PLANES = 512   /* a plane operation that only some planes reach */
} cube_feature;

#define CUBE__USUAL_FEATURES \
    (CUBE_FEATURE_F64 | CUBE_FEATURE_ATOMICS_64 | CUBE_FEATURE_PLANES | \
     CUBE_FEATURE_EARLY_RETURN | CUBE_FEATURE_LONE_PLANES)

#endif
