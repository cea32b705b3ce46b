/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of a binary, for the files that implement binary.h. */
#ifndef FL_SYMBOLS_BINARY_PARTS_H
#define FL_SYMBOLS_BINARY_PARTS_H

#include "base/buf.h"
#include "symbols/binary.h"
#include "symbols/go_table.h"
#include "symbols/lines.h"
#include "symbols/symtab.h"

/* The sorted table in .eh_frame_hdr. */
struct fl_unwind_index {
	const u8 *entries;
	u32 count;
	u64 base; /* the address that entries are relative to */
};

struct fl_binary {
	struct fl_context *context;
	const char *path; /* interned, as is @symfs */
	const char *symfs;
	bool may_fetch;
	Elf *elf;
	char *memory; /* behind @elf, unless that is a file */
	FL_VEC(struct fl_segment) segments;
	struct fl_unwind_index unwind;
	struct fl_go_table go;
	bool has_interpreter;

	/* Each is read when first needed. */
	Elf *debug;
	Elf *mini_debug;
	struct fl_buf mini_debug_bytes;
	struct fl_symtab symtab;
	u64 static_libc; /* where a statically linked C library begins; or 0 */
	struct fl_line_table *lines;
	Dwarf_CFI *eh_frame;
	bool debug_sought;
	bool symtab_read;
	bool lines_read;
	bool eh_frame_read;

	struct fl_map rules; /* by offset */
	struct fl_arena rule_storage;
};

/* The address at which @offset was linked; FL_UNKNOWN if it is not loaded. */
u64 fl_binary_address(const struct fl_binary *binary, u64 offset);
/* False if .eh_frame does not cover @address. */
bool fl_binary_eh_frame_rule(struct fl_binary *binary, u64 address, struct fl_frame_rule *rule);
/* These give NULL if there is none. */
Elf *fl_binary_debug_file(struct fl_binary *binary);
struct fl_symbol *fl_binary_symbol(struct fl_binary *binary, u64 address);
struct fl_line_table *fl_binary_lines(struct fl_binary *binary);

#endif
