/* The CPU has no tensor maps: see view/source.h. */
#ifndef CUBE_DETAIL_TARGET_CPU_VIEW_SOURCE_H
#define CUBE_DETAIL_TARGET_CPU_VIEW_SOURCE_H

#define CUBE__SOURCE_FIELD
#define CUBE__SET_SOURCE(view, ...) (void)0
#define CUBE__CLEAR_SOURCE(view) (void)0
#define CUBE__FOLLOW_SOURCE(to, from, index, cuts) (void)0

#endif
