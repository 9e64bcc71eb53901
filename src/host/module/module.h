/* A loaded module, and the steps of a launch from one. */
#ifndef CUBE_HOST_MODULE_MODULE_H
#define CUBE_HOST_MODULE_MODULE_H

#include <cube/module.h>
#include <cube/signature.h>

#include "../core/digest.h"
#include "../launch/launch.h"
#include "../launch/origin.h"

/* The global variable in which `cube export` describes its kernels. */
#define MANIFEST_NAME "cube__manifest"

/* One signature. Its kernel's `previous` is the entry before it that has the same name. */
typedef struct module_entry {
    union {
        cube_kernel kernel;
        runtime_kernel runtime;
    };
    cube_module *module;
    const char *symbol;
    char *made_symbol; /* the same, if the file has none */
    char *function;    /* its name in a cubin, if that is not the symbol */
    cube_signature *signature;
    double specificity;
    void *handle; /* the backend's */
    cube__pool_need pool_needs[CUBE__NEEDS_OF_POOL];
    cube__parameter parameters[CUBE__MAX_PARAMETERS + 1];
} module_entry;

/* The first value of a variable of the device's code. */
typedef struct variable {
    const char *name;
    size_t size;
    void *data;
} variable;

struct cube_module {
    table_link link;
    cube_client *client;
    struct need *need;
    char *bytes;
    size_t size;
    code_origin origin;   /* a hash of those, and a number that no other module has */
    size_t extra_holders; /* each cube_compile that gave it again */
    char *manifest;       /* a copy, which the parameters' names point into */
    variable *variables;  /* the same for descriptions */
    size_t variable_count;
    const struct code_format *format; /* if it is for OpenCL */
    uint32_t architecture;
    char architecture_name[16];
    /* `count` entries, then a copy of each with no `previous`, for a caller who gives a symbol. */
    module_entry *entries;
    size_t count;
    void *library; /* the backend's */
    void *object;  /* from dlopen, for the CPU or the simulator */

    /* While cube_compile may give it again: its place in the client's table, and what it is from.
     */
    table_link compiled;
    digest request;
    char *includes;
};

/* load.c. Takes over the bytes, which are from malloc. */
cube_status cube__adopt_module(cube_client *client, cube_module **loaded, char *bytes, size_t size);

/* cube_module_free with no wait, for a module that none of the client's work has used. */
void cube__drop_module(cube_client *client, cube_module *module);

/* With the lock held: cube_compile no longer finds it. */
void cube__unlist_module(cube_client *client, cube_module *module);

static inline const module_entry *cube__entry_of(const cube_kernel *kernel) {
    return (const module_entry *)kernel;
}

static inline bool cube__is_cutile(const cube_kernel *kernel) {
    return kernel->flags & CUBE__LOADED &&
           cube__entry_of(kernel)->signature->convention != CUBE_CONVENTION_C1;
}

/* entries.c. Fills in a module from its bytes; and frees one, however far that got. */
cube_status cube__read_module(cube_module *module, size_t size);
void cube__destroy_module(cube_module *module);

/* Gives an entry a copy of a descriptor, and the symbol of that. */
cube_status cube__copy_instance(module_entry *entry, const cube_kernel *instance);

/* manifest.c. Reading puts the entries that it describes first, in its order. */
void cube__begin_manifest(FILE *to);
void cube__add_to_manifest(FILE *to, const char *symbol, const cube_kernel *source);
cube_status cube__read_manifest(cube_module *module);

/* Whether a launch can rely on a kernel's numbers, and a parameter's, which came from a file. */
bool cube__is_sound_kernel(const cube_kernel *kernel);
bool cube__is_sound_parameter(const cube__parameter *parameter, size_t block);

/* descriptions.c. Adding a variable gives it zeros for the caller to fill in. Reading makes the
 * entries of a module from cube_compile, and none for another. */
bool cube__is_wanted_variable(const char *name, size_t size);
cube_status cube__add_variable(cube_module *module, const char *name, size_t size, void **data);
cube_status cube__read_descriptions(cube_module *module);

/* symbol.c. A new string: the symbol of an instance, with no promises beyond its parameters'. */
cube_status cube__symbol_of(char **symbol, const cube_kernel *instance);

/* promises.c. A signature whose promises imply another's has the greater specificity. */
double cube__specificity(const cube_parameter *parameters, size_t count);
cube_status cube__check_promises(const cube_parameter *array, const void *address,
                                 const size_t *shape, const size_t *strides);

/* specialise.c. Of the entries that `fits` passes, the most specialised. If there is none, the
 * error is that of the one that passed the most arguments, and then of the least specialised. */
typedef cube_status entry_test(const module_entry *entry, const void *context, size_t *passed);
cube_status cube__choose_entry(const cube_kernel *kernel, entry_test *fits, const void *context,
                               const cube_kernel **chosen);
/* Given a plan with packed arguments, swaps its kernel for the best signature of that instance. */
cube_status cube__specialise(const cube_kernel *kernel, launch_plan *plan);

/* launch.c. The launcher of every entry. */
launcher cube__launch_entry;
cube_status cube__check_module_device(const cube_client *client, const cube_kernel *kernel);

/* cutile_launch.c. With the lock held: all of a launch of one of cuTile's kernels. */
cube_status cube__launch_cutile(cube_client *client, const cube_kernel *kernel,
                                const launch_call *call, const cube_grid *grid);

#endif
