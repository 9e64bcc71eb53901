/* The state outside a section: one instance, with no types and no constants. */
#undef CUBE__GENERIC_OPEN
#define CUBE__GENERIC_OPEN 0
#undef CUBE__TYPE_LIST
#define CUBE__TYPE_LIST kernel
#undef CUBE__CONFIG_LIST
#define CUBE__CONFIG_LIST ()
#undef CUBE__FIRST_INSTANCE
#define CUBE__FIRST_INSTANCE 1
#undef CUBE__LAST_INSTANCE
#define CUBE__LAST_INSTANCE 1

/* With no section open, the next instance is number 0. */
#include "next.h"
