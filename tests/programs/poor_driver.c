/* Goes in place of libOpenCL.so.1, in front of the real one. It hides the device's extensions,
 * and with $REFUSING it builds nothing. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { EXTENSIONS = 0x1030, BUILD_FAILURE = -11 };

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

int clGetDeviceInfo(void *device, uint32_t name, size_t size, char *answer, size_t *given) {
    const int error = REAL(clGetDeviceInfo)(device, name, size, answer, given);
    if (name == EXTENSIONS && answer)
        answer[0] = '\0';
    return error;
}

int clBuildProgram(void *program, uint32_t count, void *devices, const char *options, void *tell,
                   void *context) {
    return getenv("REFUSING")
               ? BUILD_FAILURE
               : REAL(clBuildProgram)(program, count, devices, options, tell, context);
}

int clGetProgramBuildInfo(void *program, void *device, uint32_t name, size_t size, char *answer,
                          size_t *given) {
    static const char log[] = "the driver's own words";
    (void)program, (void)device, (void)name;
    if (given)
        *given = sizeof log;
    if (size >= sizeof log)
        memcpy(answer, log, sizeof log);
    return 0;
}
