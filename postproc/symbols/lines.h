/* SPDX-License-Identifier: GPL-2.0 */
/* Source files and lines, from DWARF. */
#ifndef FL_SYMBOLS_LINES_H
#define FL_SYMBOLS_LINES_H

#include "symbols/elf_file.h"

struct fl_line_table;

/* NULL if @elf has no DWARF that covers any code. @elf must outlive the result. */
struct fl_line_table *fl_line_table_create(Elf *elf);
/* Sets @location's source and line, if they are known. In inlined code they are the callee's. */
void fl_line_table_find(struct fl_line_table *lines, u64 address, struct fl_location *location);
void fl_line_table_destroy(struct fl_line_table *lines);

#endif
