#include "cubin.h"

#include <string.h>

/* The mark of a kernel among functions, and the version that moved the architecture up a byte. */
enum { ENTRY_POINT = 0x10, SHIFTED_ABI = 8 };

static cube_status check_inside(const cubin *file, const char *what, uint64_t offset,
                                uint64_t bytes) {
    if (offset > file->size || bytes > file->size - offset)
        return FAIL(CUBE_ERROR_INVALID,
                    "it is truncated: it has %zu bytes, and its %s of %llu bytes begins at %llu",
                    file->size, what, (unsigned long long)bytes, (unsigned long long)offset);
    return CUBE_OK;
}

static cube_status damaged(const char *what) {
    return FAIL(CUBE_ERROR_INVALID, "it is damaged: its %s is unsound", what);
}

static cube_status check_kind(const cubin *file) {
    static const char fatbin[] = "\x50\xed\x55\xba";
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)(const void *)file->bytes;
    if (file->size == 0)
        return FAIL(CUBE_ERROR_INVALID, "it is empty");
    if (memcmp(file->bytes, ELFMAG, file->size < SELFMAG ? file->size : SELFMAG) != 0)
        return FAIL(CUBE_ERROR_INVALID, "it is not a cubin%s",
                    file->size >= 4 && memcmp(file->bytes, fatbin, 4) == 0 ? ", but a fatbin" : "");
    TRY(check_inside(file, "header", 0, sizeof *header));
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_CUDA)
        return FAIL(CUBE_ERROR_INVALID, "it is not a cubin, but an ELF file for machine %u",
                    header->e_machine);
    if (header->e_type != ET_EXEC)
        return FAIL(CUBE_ERROR_INVALID, "it is a cubin that has yet to be linked");
    return CUBE_OK;
}

static cube_status find_symbols(cubin *file, const cubin_section *table) {
    if (table->sh_link >= file->section_count || table->sh_offset % _Alignof(Elf64_Sym) != 0)
        return damaged("table of symbols");
    const cubin_section *names = &file->sections[table->sh_link];
    if (names->sh_type != SHT_STRTAB || names->sh_size == 0 ||
        file->bytes[names->sh_offset + names->sh_size - 1] != '\0')
        return damaged("table of names");
    file->names = file->bytes + names->sh_offset;
    file->symbols = (const Elf64_Sym *)(const void *)(file->bytes + table->sh_offset);
    file->symbol_count = table->sh_size / sizeof(Elf64_Sym);
    for (size_t i = 0; i < file->symbol_count; i++)
        if (file->symbols[i].st_name >= names->sh_size)
            return damaged("table of symbols");
    return CUBE_OK;
}

cube_status cube__open_cubin(cubin *file, const char *bytes, size_t size) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)(const void *)bytes;
    *file = (cubin){.bytes = bytes, .size = size};
    TRY(check_kind(file));
    if (header->e_shentsize != sizeof(cubin_section) || header->e_shoff % 4 != 0)
        return damaged("header");
    TRY(check_inside(file, "table of sections", header->e_shoff,
                     header->e_shnum * sizeof(cubin_section)));
    TRY(check_inside(file, "table of segments", header->e_phoff,
                     (uint64_t)header->e_phnum * header->e_phentsize));
    file->architecture =
        header->e_flags >> (header->e_ident[EI_ABIVERSION] >= SHIFTED_ABI ? 8 : 0) & 0xff;
    file->sections = (const cubin_section *)(const void *)(bytes + header->e_shoff);
    file->section_count = header->e_shnum;
    const cubin_section *table = NULL;
    for (const cubin_section *each = file->sections; each < file->sections + header->e_shnum;
         each++) {
        if (each->sh_type != SHT_NOBITS && each->sh_type < SHT_LOOS)
            TRY(check_inside(file, "section", each->sh_offset, each->sh_size));
        table = each->sh_type == SHT_SYMTAB ? each : table;
    }
    return table ? find_symbols(file, table) : damaged("table of symbols");
}

const char *cube__cubin_kernel(const cubin *file, size_t index) {
    const Elf64_Sym *symbol = &file->symbols[index];
    const bool is_kernel = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
                           symbol->st_other & ENTRY_POINT && symbol->st_shndx != SHN_UNDEF;
    return is_kernel ? file->names + symbol->st_name : NULL;
}

const char *cube__cubin_value(const cubin *file, size_t index) {
    const Elf64_Sym *symbol = &file->symbols[index];
    if (symbol->st_shndx >= file->section_count)
        return NULL;
    const cubin_section *section = &file->sections[symbol->st_shndx];
    return section->sh_type == SHT_PROGBITS && symbol->st_value <= section->sh_size &&
                   symbol->st_size <= section->sh_size - symbol->st_value
               ? file->bytes + section->sh_offset + symbol->st_value
               : NULL;
}

const char *cube__cubin_data(const cubin *file, const char *name, size_t *size) {
    for (size_t i = 0; i < file->symbol_count; i++) {
        if (strcmp(file->names + file->symbols[i].st_name, name) == 0 &&
            cube__cubin_value(file, i)) {
            *size = file->symbols[i].st_size;
            return cube__cubin_value(file, i);
        }
    }
    return NULL;
}
