/* cube: write a compute kernel once, in plain C. This header brings in all of it. */
#ifndef CUBE_CUBE_H
#define CUBE_CUBE_H

/* For a system header, gcc reports a mistake inside a macro on the line that uses the macro. */
#ifndef CUBE__LINT
#pragma GCC system_header
#endif

#include "device.h"

#include <math.h>

#include "compile.h"
#include "event.h"
#include "graph.h"
#include "interop.h"
#include "launch.h"
#include "memory.h"
#include "module.h"
#include "partition.h"
#include "tune.h"

#endif
