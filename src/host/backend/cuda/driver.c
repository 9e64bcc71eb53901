#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

struct driver cube__driver;

static const char *missing;
static _Atomic pid_t loader;

/* They are looked up so that nothing links against libcuda, which a machine may lack. */
static void find_functions(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
#define FIND(name) \
    if (!library || !(cube__driver.name = dlsym(library, #name))) \
        missing = #name;
    EACH_DRIVER_FUNCTION(FIND)
    loader = getpid();
}

cube_status cube__load_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    return missing
               ? FAIL(CUBE_ERROR_NO_DEVICE, "the NVIDIA driver is too old: it lacks %s", missing)
               : CUBE_OK;
}

cube_status cube__check_driver_process(void) {
    if (!loader || loader == getpid())
        return CUBE_OK;
    return FAIL(CUBE_ERROR_DEVICE, "CUDA does not work after a fork of a process that has used it; "
                                   "fork first, or start the child with exec");
}
