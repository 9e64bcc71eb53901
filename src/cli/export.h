/* cube export. It builds the file once as a library that lists its kernels, and then again as a
 * cubin, inside a file that adds an entry point for each signature. See
 * detail/target/cuda/export.h. */
#ifndef CUBE_CLI_EXPORT_H
#define CUBE_CLI_EXPORT_H

#include "../host/compile/compile.h"
#include "../host/module/module.h"

/* Runs export or embed on the arguments that follow its name, and gives the exit status. */
int export_command(const char *name, int count, char **arguments);

enum { MOST_REPEATS = 256 };

/* The values of an option that may be repeated. */
typedef struct repeated {
    const char *values[MOST_REPEATS + 1];
    size_t count;
} repeated;

typedef struct export_request {
    bool embeds;
    const char *source;
    const char *output, *depfile;
    const char *architecture;
    repeated kernels, types, configs, promises, folders, macros;
} export_request;

/* export_request.c. It cuts up the arguments. */
cube_status read_request(export_request *request, int count, char **arguments);

/* export_compiled.c. A module for the CPU, the simulator or OpenCL, as cube_compile_file builds it.
 * The caller frees its code. */
cube_status compile_module(const export_request *request, const char *architecture, compiled *made);
cube_status export_compiled(const export_request *request, const char *path);

/* embed.c. Writes a C file that holds such modules for OpenCL. */
cube_status embed_modules(const export_request *request, const char *path);

/* export_entries.c. Writes the entry points and the manifest, for a null-ended list of kernels. */
cube_status write_entries(FILE *to, const export_request *request, const cube_kernel **kernels);

/* export_promises.c. A new string: the instance's symbol with the promises of one --promise. It
 * writes to `hints` the statements that tell the compiler of them. */
cube_status promised_symbol(char **symbol, FILE *hints, const cube_kernel *instance,
                            const char *list);

#endif
