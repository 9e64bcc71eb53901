/* Part of the kernel library: its sources, from which libcube compiles an instance at its first
 * launch on OpenCL. The Makefile packs them. */
#include <cube/detail/abi/portable.h>

__asm__(".pushsection .rodata; .hidden cube_library_files; .globl cube_library_files\n"
        "cube_library_files: .incbin \"packed-kernels\"; .byte 0; .popsection");
extern const char cube_library_files[];

static cube__embedded sources = {.files = cube_library_files};

__attribute__((constructor)) static void add(void) {
    cube__add_embedded(&sources);
}

__attribute__((destructor)) static void drop(void) {
    cube__remove_embedded(&sources);
}
