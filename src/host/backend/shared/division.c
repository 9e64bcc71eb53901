#include "division.h"

#include <cube/detail/abi/abi.h>
#include <signal.h>
#include <ucontext.h>

static _Thread_local struct {
    void (*fail)(void *argument);
    void *argument;
} launch;

void cube__on_division(void (*fail)(void *), void *argument) {
    launch.fail = fail;
    launch.argument = argument;
}

#ifdef __x86_64__

/* Makes the interrupted code call `fail`, below its red zone, with the stack aligned as by a call.
 */
static void divert(greg_t *registers) {
    enum { RED_ZONE = 128, ALIGNMENT = 16 };
    registers[REG_RSP] = ((registers[REG_RSP] - RED_ZONE) & -ALIGNMENT) - (greg_t)sizeof(void *);
    registers[REG_RDI] = (greg_t)launch.argument;
    registers[REG_RIP] = (greg_t)launch.fail;
}

/* Any other SIGFPE ends the process as it would have: a trap comes again, and a sent one is resent.
 */
static void on_signal(int number, siginfo_t *details, void *context) {
    if (details && context && details->si_code == FPE_INTDIV && cube__running_kernel()) {
        divert(((ucontext_t *)context)->uc_mcontext.gregs);
        return;
    }
    (void)signal(number, SIG_DFL);
    if (!details || details->si_code <= 0)
        (void)raise(number);
}

void cube__watch_divisions(void) {
    const struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction now;
    if (sigaction(SIGFPE, NULL, &now) == 0 && now.sa_handler == SIG_DFL)
        (void)sigaction(SIGFPE, &ours, NULL);
}

/* A plugin that has libcube linked in may be unloaded. */
__attribute__((destructor)) static void stop_watching(void) {
    struct sigaction now;
    if (sigaction(SIGFPE, NULL, &now) == 0 && now.sa_sigaction == on_signal)
        (void)signal(SIGFPE, SIG_DFL);
}

#else

void cube__watch_divisions(void) {}

#endif
