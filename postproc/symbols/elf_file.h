/* SPDX-License-Identifier: GPL-2.0 */
/* Finding and opening ELF files, for the rest of symbols/. */
#ifndef FL_SYMBOLS_ELF_FILE_H
#define FL_SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "event/names.h"

/* Paths come from a trace, so a device or a pipe is never opened. -1 and errno on failure. */
int fl_open_regular(const char *path);
/* Open for reading the very file that @place, an O_PATH descriptor, stands for. */
int fl_reopen(int place);

/* "ROOT/PATH", or PATH for a NULL @root, and ".build-id/ab/cdef". The caller frees both. */
char *fl_path_under(const char *root, const char *path);
char *fl_build_id_path(const u8 *build_id, size_t size);

/* NULL unless it is ELF. With ELF_C_READ_MMAP, the result does not need @fd to stay open. */
Elf *fl_elf_begin(int fd, Elf_Cmd how);
Elf *fl_elf_from_memory(char *bytes, size_t size);

/* Returns the size of the build id, or 0. */
u8 fl_elf_build_id(Elf *elf, u8 build_id[FL_MAX_BUILD_ID]);

/* The section after @previous, or the first after NULL; NULL at the end. */
Elf_Scn *fl_elf_next_section(Elf *elf, Elf_Scn *previous, GElf_Shdr *header);
/* "" if it has none. */
const char *fl_elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The bytes of the section called @name, and its @header; NULL if it has none in the file. */
Elf_Data *fl_elf_section_data(Elf *elf, const char *name, GElf_Shdr *header);

/* The separate debug file of @elf, which the task knew as @path; or NULL. */
Elf *fl_elf_find_debug_file(Elf *elf, const char *path, const char *symfs);
/* The same from debuginfod, if the user has named a server. */
Elf *fl_elf_fetch_debug_file(Elf *elf);
/* The file that a .gnu_debugaltlink with this @path and build id means; or NULL. */
Elf *fl_elf_find_shared_dwarf(const char *path, const u8 *build_id, size_t size, const char *symfs,
			      bool may_fetch);

#endif
