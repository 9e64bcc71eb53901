/* A plain integer division that traps in a kernel becomes a fault. Only x86 traps. */
#ifndef CUBE_HOST_BACKEND_SHARED_DIVISION_H
#define CUBE_HOST_BACKEND_SHARED_DIVISION_H

/* What such a fault says of itself. */
#define UNKNOWN_SITE ((cube__site){"", 0})
#define PLAIN_DIVISION "an integer / or %"

/* Takes SIGFPE, unless the program has a handler for it or ignores it. */
void cube__watch_divisions(void);

/* Names the function that ends this thread's launch. It is called on the unit's fiber, after the
 * signal's handler has returned, and must not return itself. */
void cube__on_division(void (*fail)(void *argument), void *argument);

#endif
