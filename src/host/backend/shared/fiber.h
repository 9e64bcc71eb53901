/* Fibers: stacks that one thread switches between. */
#ifndef CUBE_HOST_BACKEND_SHARED_FIBER_H
#define CUBE_HOST_BACKEND_SHARED_FIBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined __x86_64__ && !defined __aarch64__ && !defined CUBE__UCONTEXT
#define CUBE__UCONTEXT
#endif
#ifdef CUBE__UCONTEXT
#include <ucontext.h>
#endif

/* A zeroed fiber stands for the thread's own stack. */
typedef struct fiber {
    void *stack_pointer; /* first, for assembly */
    uint64_t passed;
    char *stack;
    size_t stack_bytes;
    void (*start)(void *argument);
    void *argument;
    bool level; /* it starts on a page, so that its frames are aligned as those of its like are */
    bool guarded;
    void *sanitizer;
#ifdef CUBE__UCONTEXT
    ucontext_t context;
#endif
} fiber;

/* Makes the next switch to the fiber call start(argument), which must never return. A fiber gets
 * its stack the first time, and this gives false if there is no memory for it. */
bool cube__fiber_prepare(fiber *fresh, size_t stack_bytes, void (*start)(void *), void *argument);

void cube__fiber_switch(fiber *from, fiber *to);

/* A switch between two prepared fibers, after which the call that `to` waits in gives `word`. It is
 * quickest as a tail call: on x86-64 it resumes by a jump, since a return would be mispredicted. */
uint64_t cube__fiber_pass(fiber *from, fiber *to, uint64_t word);

/* Frees the stack of a fiber that was prepared, or does nothing. */
void cube__fiber_destroy(fiber *done);

#endif
