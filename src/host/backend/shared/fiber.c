#include "fiber.h"

#include <cube/detail/abi/abi.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif
#if defined __SANITIZE_ADDRESS__ || HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define WITH_ASAN
#endif
#if defined __SANITIZE_THREAD__ || HAS_FEATURE(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define WITH_TSAN
#endif

/* Each guard page costs two of the 65530 mappings that Linux allows a process. */
static atomic_int guards_left = 8192;

#ifdef WITH_ASAN
static _Thread_local fiber *previous;

/* This is also where a thread's own stack is first measured. */
static void arrive(void *fake_stack) {
    __sanitizer_finish_switch_fiber(fake_stack, (const void **)&previous->stack,
                                    &previous->stack_bytes);
}
#else
static void arrive(void *fake_stack) {
    (void)fake_stack;
}
#endif

static void begin(fiber *self) {
    arrive(NULL);
    self->start(self->argument);
}

#ifdef CUBE__UCONTEXT

static _Thread_local fiber *starting;

static void begin_starting(void) {
    begin(starting);
}

static void lay_first_frame(fiber *fresh, const char *top) {
    getcontext(&fresh->context);
    fresh->context.uc_stack =
        (stack_t){.ss_sp = fresh->stack, .ss_size = (size_t)(top - fresh->stack)};
    makecontext(&fresh->context, begin_starting, 0);
}

static void jump(fiber *from, fiber *to) {
    starting = to;
    swapcontext(&from->context, &to->context);
}

#else

/* Saves the registers that a call must keep, and returns on the other stack. A new fiber "returns"
 * into begin, where `self` is still in the register of the first argument. */
void cube__jump(fiber *self, void **save, void *restore);

#define ASSEMBLY_FUNCTION(name, body) \
    __asm__(".pushsection .text\n.globl " name "\n.hidden " name "\n" \
            ".type " name ", %function\n.p2align 4\n" name ":\n" body ".popsection\n")

#ifdef __x86_64__
/* Six registers, the return address, and the slot that a call would have pushed. */
enum { FRAME_WORDS = 8, RETURN_WORD = 6 };
#define SAVE "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
#define RESTORE "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
ASSEMBLY_FUNCTION("cube__jump", SAVE "mov %rsp, (%rsi); mov %rdx, %rsp\n" RESTORE "ret\n");

#if !defined WITH_ASAN && !defined WITH_TSAN
#define PASSES_IN_ASSEMBLY
ASSEMBLY_FUNCTION("cube__fiber_pass", SAVE "mov %rsp, (%rdi); mov (%rsi), %rsp\n" RESTORE
                                           "mov %rsi, %rdi; mov %rdx, %rax; pop %rcx; jmp *%rcx\n");
#endif
#else
enum { FRAME_WORDS = 20, RETURN_WORD = 11 };
ASSEMBLY_FUNCTION("cube__jump",
                  "sub sp, sp, 160\n"
                  "stp x19, x20, [sp]; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]\n"
                  "stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]\n"
                  "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]\n"
                  "stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
                  "mov x3, sp; str x3, [x1]; mov sp, x2\n"
                  "ldp x19, x20, [sp]; ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]\n"
                  "ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80]\n"
                  "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]\n"
                  "ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"
                  "add sp, sp, 160\n"
                  "ret\n");
#endif

static void lay_first_frame(fiber *fresh, char *top) {
    uintptr_t *frame = (uintptr_t *)(void *)top - FRAME_WORDS;
    for (int word = 0; word < FRAME_WORDS; word++)
        frame[word] = word == RETURN_WORD ? (uintptr_t)begin : 0;
    fresh->stack_pointer = frame;
}

static void jump(fiber *from, fiber *to) {
    cube__jump(to, &from->stack_pointer, to->stack_pointer);
}

#endif

/* Kernels run on fibers, and nothing else does. */
static _Thread_local bool on_fiber;

bool cube__running_kernel(void) {
    return on_fiber;
}

static bool map_stack(fiber *fresh, size_t bytes) {
    void *stack = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return false;
    (void)madvise(stack, bytes, MADV_NOHUGEPAGE);
    fresh->stack = stack;
    fresh->stack_bytes = bytes;
    fresh->guarded = guards_left > 0 && mprotect(stack, (size_t)getpagesize(), PROT_NONE) == 0;
    guards_left -= fresh->guarded;
    return true;
}

/* A fiber may be dropped in the middle of a call, so what the sanitizers hold on it is cleared. */
static void forget(fiber *old) {
    (void)old;
#ifdef WITH_ASAN
    __asan_unpoison_memory_region(old->stack, old->stack_bytes);
#endif
#ifdef WITH_TSAN
    if (old->sanitizer)
        __tsan_destroy_fiber(old->sanitizer);
#endif
}

bool cube__fiber_prepare(fiber *fresh, size_t stack_bytes, void (*start)(void *), void *argument) {
    if (!fresh->stack && !map_stack(fresh, stack_bytes))
        return false;
    forget(fresh);
#ifdef WITH_TSAN
    fresh->sanitizer = __tsan_create_fiber(0);
#endif
    fresh->start = start;
    fresh->argument = argument;
    /* Stacks that all start at one offset in a page would fight over a few sets of the cache. */
    const size_t stagger = (uintptr_t)fresh->stack / fresh->stack_bytes % 64 * 320;
    lay_first_frame(fresh, fresh->stack + fresh->stack_bytes - (fresh->level ? 0 : stagger));
    return true;
}

void cube__fiber_switch(fiber *from, fiber *to) {
    on_fiber = to->start != NULL;
    void *fake_stack = NULL;
#ifdef WITH_ASAN
    previous = from;
    __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_bytes);
#endif
#ifdef WITH_TSAN
    from->sanitizer = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->sanitizer, 0);
#endif
    jump(from, to);
    arrive(fake_stack);
}

#ifndef PASSES_IN_ASSEMBLY
uint64_t cube__fiber_pass(fiber *from, fiber *to, uint64_t word) {
    to->passed = word;
    cube__fiber_switch(from, to);
    return from->passed;
}
#endif

void cube__fiber_destroy(fiber *done) {
    if (!done->start)
        return;
    forget(done);
    guards_left += done->guarded;
    (void)munmap(done->stack, done->stack_bytes);
    *done = (fiber){0};
}
