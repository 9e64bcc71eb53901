/* A kernel has no entry of these kinds on the portable target: see compiled.h. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_ENTRY_H
#define CUBE_DETAIL_TARGET_PORTABLE_ENTRY_H

#define CUBE__HOST_ENTRIES(id, covers)
#define CUBE__HOST_TABLE(id) CUBE__ZERO
#define CUBE__GPU_ENTRY(name, id)
#define CUBE__GPU_FINDER(id) NULL
#define CUBE__ANNOUNCE(id)

#endif
