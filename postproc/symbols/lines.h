/* SPDX-License-Identifier: GPL-2.0 */
/* Source files, lines and inlined functions, from DWARF. */
#ifndef FL_SYMBOLS_LINES_H
#define FL_SYMBOLS_LINES_H

#include <elfutils/libdw.h>

#include "symbols/code_names.h"
#include "symbols/elf_file.h"

struct fl_line_table;

/*
 * NULL if @elf has no DWARF that covers any code. @elf must outlive the result. The part that dwz
 * has moved to a shared file is sought under @symfs (or NULL), here, and if @may_fetch by
 * debuginfod.
 */
struct fl_line_table *fl_line_table_create(Elf *elf, const char *symfs, bool may_fetch);
/* @names has one place, with the symbol at @address. Add its line, and what is inlined there. */
void fl_line_table_describe(struct fl_line_table *table, u64 address, struct fl_code_names *names);
/* The same file's .debug_frame, or NULL. */
Dwarf_CFI *fl_line_table_frames(struct fl_line_table *table);
void fl_line_table_destroy(struct fl_line_table *table);

#endif
