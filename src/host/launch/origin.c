/* The identity of a kernel's build: the GNU build id of the object that holds its descriptor, or
 * else that object's read-only segments. Either covers the host code and the GPU code. */
#include "origin.h"

#include <link.h>
#include <string.h>

#include "../core/fork.h"
#include "../core/hash.h"

typedef ElfW(Phdr) segment_header;
typedef ElfW(Nhdr) note_header;
typedef uint64_t loose_word __attribute__((aligned(1), may_alias));

typedef struct lookup {
    uintptr_t address;
    code_origin found;
    size_t passed; /* objects, of which the first is the program */
} lookup;

/* A segment includes the gaps that a sanitizer puts between constants. */
__attribute__((no_sanitize_address)) static uint64_t mix_bytes(uint64_t hash, const char *bytes,
                                                               size_t count) {
    size_t at = 0;
    for (; at + sizeof(loose_word) <= count; at += sizeof(loose_word))
        hash = cube__mix(hash, *(const loose_word *)(bytes + at));
    for (; at < count; at++)
        hash = cube__mix(hash, (unsigned char)bytes[at]);
    return hash;
}

static const char *start_of(const struct dl_phdr_info *object, const segment_header *segment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
    return (const char *)(object->dlpi_addr + segment->p_vaddr);
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const segment_header *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (uintptr_t)start_of(object, segment) < segment->p_memsz)
            return true;
    }
    return false;
}

static uint64_t hash_build_id(const char *notes, const segment_header *segment) {
    const size_t padding = segment->p_align == 8 ? 7 : 3;
    note_header note;
    for (size_t at = 0; at + sizeof note <= segment->p_memsz;) {
        memcpy(&note, notes + at, sizeof note);
        const size_t name = at + sizeof note;
        const size_t contents = (name + note.n_namesz + padding) & ~padding;
        if (contents + note.n_descsz > segment->p_memsz)
            break;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            memcmp(notes + name, "GNU", sizeof "GNU") == 0)
            return mix_bytes(0, notes + contents, note.n_descsz);
        at = (contents + note.n_descsz + padding) & ~padding;
    }
    return 0;
}

static uint64_t hash_object(const struct dl_phdr_info *object) {
    const segment_header *segments = object->dlpi_phdr;
    uint64_t hash = 0;
    for (size_t i = 0; i < object->dlpi_phnum && !hash; i++)
        if (segments[i].p_type == PT_NOTE)
            hash = hash_build_id(start_of(object, &segments[i]), &segments[i]);
    if (hash)
        return hash;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (segments[i].p_type == PT_LOAD && (segments[i].p_flags & (PF_R | PF_W)) == PF_R)
            hash = mix_bytes(hash, start_of(object, &segments[i]), segments[i].p_filesz);
    return hash;
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *context) {
    lookup *wanted = context;
    (void)size;
    if (!holds(object, wanted->address)) {
        wanted->passed++;
        return 0;
    }
    wanted->found = (code_origin){hash_object(object), object->dlpi_addr, wanted->passed > 0};
    return 1;
}

/* A fork in the middle would leave the loader's lock held in the child. */
static void visit_objects(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context) {
    cube__lock_process();
    dl_iterate_phdr(visit, context);
    cube__unlock_process();
}

code_origin cube__origin_of(const cube_kernel *kernel) {
    lookup wanted = {.address = (uintptr_t)kernel};
    visit_objects(visit_object, &wanted);
    return wanted.found;
}

static int read_unloads(struct dl_phdr_info *object, size_t size, void *unloads) {
    (void)size;
    *(uint64_t *)unloads = object->dlpi_subs;
    return 1;
}

uint64_t cube__count_unloads(void) {
    uint64_t unloads = 0;
    visit_objects(read_unloads, &unloads);
    return unloads;
}
