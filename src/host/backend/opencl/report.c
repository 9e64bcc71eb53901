/* What kernels leave in their state: a fault, and what they print. */
#include <stdatomic.h>
#include <string.h>

#include "device.h"

cube_status cube__opencl_clear_state(const opencl_device *device, size_t log_bytes) {
    const size_t bytes = offsetof(cube__portable_state, log) + CUBE__ROUND_UP(log_bytes, 4);
    return CL(clEnqueueFillBuffer, device->queue, device->state, &(uint32_t){0}, 4, 0, bytes, 0,
              NULL, NULL);
}

/* It needs no lock: at worst two threads both ask. */
cube_status cube__opencl_ask_for_news(opencl_device *device) {
    const uint64_t launches = device->launches;
    if (launches == device->launches_read)
        return CUBE_OK;
    TRY(CL(clEnqueueReadBuffer, device->queue, device->state, false, 0, sizeof device->news,
           (void *)device->news, 0, NULL, NULL));
    device->launches_read = launches;
    return CUBE_OK;
}

typedef struct logged {
    char kind;
    const char *text;
    uint64_t bits;
} logged;

static logged next_argument(const char **next) {
    logged value = {**next, "", 0};
    if (value.kind == CUBE__LOG_TEXT)
        value.text = *next + 1;
    else if (value.kind)
        memcpy(&value.bits, *next + 1, sizeof value.bits);
    *next += value.kind == CUBE__LOG_TEXT ? 2 + strlen(value.text)
             : value.kind                 ? 1 + sizeof value.bits
                                          : 0;
    return value;
}

static double real_of(logged value) {
    float narrow;
    double wide;
    memcpy(&narrow, &value.bits, sizeof narrow);
    memcpy(&wide, &value.bits, sizeof wide);
    return value.kind == CUBE__LOG_F32 ? narrow : wide;
}

/* `format` follows a %. It gives what follows the conversion. */
static const char *print_argument(const char *format, const char **next) {
    text spec = {"%"};
    for (; *format && strchr("-+ #0123456789.*", *format); format++)
        if (*format == '*')
            cube__append(&spec, "%d", (int)next_argument(next).bits);
        else
            cube__append(&spec, "%c", *format);
    const size_t shorts = strspn(format, "h"), longs = strspn(format + shorts, "ljztL");
    const char conversion = format[shorts + longs];
    const bool is_integer = conversion && strchr("diouxX", conversion);
    cube__append(&spec, "%.*s%c",
                 !is_integer           ? 0
                 : longs || shorts > 1 ? 2
                                       : (int)shorts,
                 longs ? "ll" : "hh", conversion);
    const logged value = conversion == '%' ? (logged){0} : next_argument(next);
    if (conversion == '%')
        (void)putchar('%');
    else if (conversion == 's')
        printf(spec.chars, value.text);
    else if (conversion == 'p')
        printf("%#llx", (unsigned long long)value.bits);
    else if (is_integer && longs)
        printf(spec.chars, (long long)value.bits);
    else if (is_integer || conversion == 'c')
        printf(spec.chars, (int)value.bits);
    else if (conversion && strchr("aAeEfFgG", conversion))
        printf(spec.chars, real_of(value));
    return format + shorts + longs + (conversion != 0);
}

/* Zeros follow the last whole record, even past the log's end. */
static void print_log(const cube__portable_state *state) {
    for (const char *next = state->log;
         next < state->log + state->logged && next < state->log + CUBE__LOG_BYTES;) {
        const char *format = next;
        next += strlen(format) + 1;
        while (*format) {
            if (*format == '%')
                format = print_argument(format + 1, &next);
            else
                (void)putchar(*format++);
        }
        while (next_argument(&next).kind)
            continue;
        next++;
    }
    if (state->logged > CUBE__LOG_BYTES)
        printf("cube: kernels printed over %d bytes between two waits, and the rest is lost\n",
               CUBE__LOG_BYTES);
    (void)fflush(stdout);
}

/* Only news makes it wait for the queue, so work that is already queued counts as reported. */
void cube__opencl_collect(cube_client *client) {
    opencl_device *device = client->device;
    cube__portable_state *state =
        device->news[0] || device->news[1] ? calloc(1, sizeof *state + 16) : NULL;
    if (state && cube__cl.clEnqueueReadBuffer(device->queue, device->state, true, 0, sizeof *state,
                                              state, 0, NULL, NULL) == 0) {
        (void)cube__opencl_clear_state(device, state->logged < CUBE__LOG_BYTES ? state->logged
                                                                               : CUBE__LOG_BYTES);
        (void)cube__cl.clFinish(device->queue);
        device->news[0] = device->news[1] = 0;
        if (state->logged)
            print_log(state);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only a key.
        const void *kernel = (const void *)(uintptr_t)state->kernel;
        const known_kernel *known = cube__table_find(&client->kernels, kernel);
        (void)snprintf(state->fault.kernel, sizeof state->fault.kernel, "%s",
                       known ? known->name : "(unloaded)");
        for (uint32_t axis = 0; state->faulted && axis < 3; state->unit /= state->units[axis++])
            state->fault.at.unit[axis] = state->unit % state->units[axis];
        client->fault = state->faulted ? state->fault : client->fault;
    }
    free(state);
}
