/* Reading a kernel's fault. cube_last_error() holds the same as a sentence. */
#ifndef CUBE_FAULT_H
#define CUBE_FAULT_H

#include "fault_record.h"

CUBE__BEGIN_C

/* The fault behind this thread's newest CUBE_ERROR_FAULT. Never null. */
CUBE__API const cube_fault *cube_last_fault(void);

CUBE__END_C

#endif
