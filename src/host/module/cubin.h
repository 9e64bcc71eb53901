/* Reading a cubin, which is an ELF file. */
#ifndef CUBE_HOST_MODULE_CUBIN_H
#define CUBE_HOST_MODULE_CUBIN_H

#include <elf.h>

#include "../core/error.h"

/* Some compilers put this table on only 4 bytes. */
typedef Elf64_Shdr __attribute__((aligned(4))) cubin_section;

typedef struct cubin {
    const char *bytes; /* aligned as by malloc */
    size_t size;
    uint32_t architecture; /* 90 for sm_90 */
    const cubin_section *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
} cubin;

/* Checks that all that the file's headers point to lies inside it. */
cube_status cube__open_cubin(cubin *file, const char *bytes, size_t size);

/* The name of the symbol at this index if it is a kernel's, else NULL. */
const char *cube__cubin_kernel(const cubin *file, size_t index);

/* The first value of a global variable, or NULL if there is none. */
const char *cube__cubin_value(const cubin *file, size_t index);
const char *cube__cubin_data(const cubin *file, const char *name, size_t *size);

#endif
