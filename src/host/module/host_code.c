#include "host_code.h"

#include <cube/detail/abi/abi.h>
#include <cube/detail/abi/async.h>
#include <cube/detail/abi/matmul_operand.h>
#include <cube/detail/abi/staging.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

uintptr_t cube__sim_caller(void);

/* All that a kernel may call. Stored modules count on these places, so a new one goes last. */
// clang-format off
#define IMPORTS(X) \
    X(cpu_fail) X(cpu_meet) X(cpu_multiply) X(cpu_multiply_mixed) \
    X(cpu_pause) X(cpu_position) X(cpu_shared) X(running_kernel) \
    X(sim_access) X(sim_arrive) X(sim_arrive_after_copies) X(sim_atomic_load) \
    X(sim_begin_watching) X(sim_bulk_load) X(sim_bulk_store) X(sim_call_chain) \
    X(sim_caller) X(sim_cluster_dim) X(sim_cluster_pos) X(sim_cluster_sync) \
    X(sim_commit) X(sim_copy) X(sim_copy_chunk) X(sim_drain) \
    X(sim_drop_barrier) X(sim_expect) X(sim_fail) X(sim_fence) \
    X(sim_fence_async) X(sim_here) X(sim_load_box) X(sim_meet) \
    X(sim_multiply) X(sim_multiply_tiles) X(sim_named) X(sim_note_caller) \
    X(sim_pause) X(sim_pool) X(sim_refill) X(sim_registers) \
    X(sim_remote) X(sim_set_barrier) X(sim_settled) X(sim_shared) \
    X(sim_stop_watching) X(sim_wait) X(sim_wait_for_earlier) X(sim_watch)
// clang-format on
#define NAME_OF(name) "cube__" #name,
#define ADDRESS_OF(name) (void (*)(void)) cube__##name,

static const char *const names[] = {IMPORTS(NAME_OF)};
static void (*const addresses[])(void) = {IMPORTS(ADDRESS_OF)};
enum { IMPORT_COUNT = sizeof names / sizeof *names };

#ifdef __aarch64__
enum { THIS_MACHINE = EM_AARCH64 };
#define JUMP "adrp x16, cube__table+%zu; ldr x16, [x16, :lo12:cube__table+%zu]; br x16"
#define JUMP_OFFSET(bytes) bytes, bytes
#else
enum { THIS_MACHINE = EM_X86_64 };
#define JUMP "jmp *cube__table+%zu(%%rip)"
#define JUMP_OFFSET(bytes) bytes
#endif

/* A module does not sway the choice of the default device, so its notes of that go nowhere. */
void cube__write_imports(FILE *to) {
    (void)fprintf(
        to,
        "__asm__(\".pushsection .data; .balign 8; .globl cube__imports; cube__imports: .quad %d; "
        "cube__table: .zero %zu; .popsection; .pushsection .text; .balign 4\\n\"\n",
        IMPORT_COUNT, sizeof addresses);
    for (size_t i = 0; i < IMPORT_COUNT; i++)
        (void)fprintf(to, "\"%s: " JUMP "\\n\"\n", names[i], JUMP_OFFSET(i * sizeof *addresses));
    (void)fputs("\"cube__note_host_kernel: ret; .popsection\");\n", to);
}

bool cube__is_host_code(const char *bytes, size_t size) {
    const Elf64_Ehdr *header = (const void *)bytes;
    return size >= sizeof *header && memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
           header->e_machine == THIS_MACHINE && header->e_type == ET_DYN;
}

/* Loading runs an object's constructors, so this comes first. The table of sections is whole. */
static bool exports_imports(const char *bytes, size_t size) {
    static const char mark[] = "\0cube__imports";
    const Elf64_Ehdr *header = (const void *)bytes;
    for (size_t i = 0; header->e_shentsize == sizeof(Elf64_Shdr) && i < header->e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, bytes + header->e_shoff + i * sizeof section, sizeof section);
        if (section.sh_type == SHT_STRTAB && section.sh_flags & SHF_ALLOC &&
            section.sh_offset <= size && section.sh_size <= size - section.sh_offset)
            return memmem(bytes + section.sh_offset, section.sh_size, mark, sizeof mark);
    }
    return false;
}

/* The loader would map what a truncated file lacks, and crash. Its sections come last. */
static cube_status check_object(const char *bytes, size_t size) {
    const Elf64_Ehdr *header = (const void *)bytes;
    if (header->e_shoff > size ||
        (size_t)header->e_shnum * header->e_shentsize > size - header->e_shoff)
        return FAIL(CUBE_ERROR_INVALID,
                    "it is truncated: it has %zu bytes, and its table of sections begins at %llu",
                    size, (unsigned long long)header->e_shoff);
    return exports_imports(bytes, size)
               ? CUBE_OK
               : FAIL(CUBE_ERROR_INVALID,
                      "it is not a cubin, but an ELF file for this CPU, and no module of cube's");
}

/* dlopen knows a file by its name, so each module spells its own number with "./" and "/". */
static cube_status open_object(cube_module *module, size_t size) {
    const int file = memfd_create("cube-module", MFD_CLOEXEC);
    const bool written = file >= 0 && write(file, module->bytes, size) == (ssize_t)size;
    const int error = errno;
    text path = {"/proc/self/fd/"};
    for (uintptr_t number = module->origin.base; number; number /= 2)
        cube__append(&path, number % 2 ? "./" : ".//");
    cube__append(&path, "%d", file);
    module->object = written ? dlopen(path.chars, RTLD_NOW) : NULL;
    if (file >= 0)
        (void)close(file);
    if (!written)
        return FAIL(CUBE_ERROR_MEMORY, "no file in memory can hold its code: %s", strerror(error));
    return module->object ? CUBE_OK
                          : FAIL(CUBE_ERROR_INVALID, "its code does not load: %s", dlerror());
}

static cube_status fill_imports(void *object) {
    uint64_t *table = dlsym(object, "cube__imports");
    if (!table || table[0] > IMPORT_COUNT)
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "it was compiled by a later cube than this, which is %s", CUBE_VERSION);
    memcpy(table + 1, addresses, table[0] * sizeof *addresses);
    return CUBE_OK;
}

static size_t count_instances(const cube_kernel *kernel) {
    size_t count = 0;
    for (; kernel; kernel = kernel->previous)
        count += !(kernel->flags & CUBE__SKIPPED);
    return count;
}

cube_status cube__read_host_code(cube_module *module, size_t size) {
    TRY(check_object(module->bytes, size));
    TRY(open_object(module, size));
    TRY(fill_imports(module->object));
    const cube_kernel *const *kernels = dlsym(module->object, "cube__exported");
    size_t count = 0;
    for (size_t i = 0; kernels && kernels[i]; i++) {
        TRY(cube__check_version(kernels[i]));
        count += count_instances(kernels[i]);
    }
    if (count == 0)
        return CUBE_OK;
    if (kernels[CUBE__MAX_EXPORTED - 1])
        return FAIL(CUBE_ERROR_LIMIT, "a file has fewer than %d kernels", CUBE__MAX_EXPORTED);
    if (!(module->entries = calloc(2 * count, sizeof *module->entries)))
        return cube__out_of_memory();
    memcpy(module->architecture_name, kernels[0]->flags & CUBE__SIMULATED ? "sim" : "cpu",
           sizeof "cpu");
    for (; *kernels; kernels++) {
        size_t place = module->count += count_instances(*kernels);
        for (const cube_kernel *each = *kernels; each; each = each->previous)
            if (!(each->flags & CUBE__SKIPPED))
                TRY(cube__copy_instance(&module->entries[--place], each));
    }
    return CUBE_OK;
}
