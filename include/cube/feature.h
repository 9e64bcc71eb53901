/* What a device may have, for cube_needs and cube_device_info. The simulator has them all. */
#ifndef CUBE_FEATURE_H
#define CUBE_FEATURE_H

typedef enum cube_feature {
    CUBE_FEATURE_GPU = 1,   /* any CUDA device */
    CUBE_FEATURE_SM80 = 2,  /* compute capability 8.0 or later */
    CUBE_FEATURE_SM90 = 4,  /* compute capability 9.0 or later */
    CUBE_FEATURE_CPU = 8,   /* the CPU backend */
    CUBE_FEATURE_SM90A = 16 /* Hopper itself, with code built for sm_90a */
} cube_feature;

#endif
