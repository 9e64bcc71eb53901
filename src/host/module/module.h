/* A loaded module, and the steps of a launch from one. */
#ifndef CUBE_HOST_MODULE_MODULE_H
#define CUBE_HOST_MODULE_MODULE_H

#include <cube/module.h>
#include <cube/signature.h>

#include "../launch/launch.h"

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
    cube_signature *signature;
    double specificity;
    void *handle;                  /* the backend's */
    cube__pool_need pool_needs[2]; /* of its body, and of its helpers */
    cube__parameter parameters[CUBE__MAX_PARAMETERS + 1];
} module_entry;

struct cube_module {
    table_link link;
    cube_client *client;
    struct need *need;
    char *bytes;
    char *manifest; /* a copy, which the parameters' names point into */
    uint32_t architecture;
    char architecture_name[16];
    /* `count` entries, then a copy of each with no `previous`, for a caller who gives a symbol. */
    module_entry *entries;
    size_t count;
    void *library; /* the backend's */
};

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

/* manifest.c. Reading puts the entries that it describes first, in its order. */
void cube__begin_manifest(FILE *to);
void cube__add_to_manifest(FILE *to, const char *symbol, const cube_kernel *source);
cube_status cube__read_manifest(cube_module *module);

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
