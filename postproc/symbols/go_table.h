/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table that Go's runtime uses for its own tracebacks, and that stripping therefore leaves:
 * each function's name, lines and frame sizes. That of Go 1.18 and later is read.
 */
#ifndef FL_SYMBOLS_GO_TABLE_H
#define FL_SYMBOLS_GO_TABLE_H

#include "base/cursor.h"
#include "symbols/frame_rule.h"

/* All zeros is empty. Each cursor covers a part of the table. */
struct fl_go_table {
	struct fl_cursor names;
	struct fl_cursor units; /* where in @files each file of each compilation unit is */
	struct fl_cursor files;
	struct fl_cursor values; /* lists of what changes from one instruction to the next */
	struct fl_cursor functions; /* a sorted index, and then the descriptions */
	u64 function_count;
	u64 text; /* the address that functions are relative to */
	u8 word_size;
	bool has_start_lines;
};

struct fl_go_place {
	const char *function; /* both strings point into the table */
	u64 start;
	const char *source; /* or NULL */
	u32 line;
};

/* Finds the table in @elf. It is left empty if there is none. */
void fl_go_table_find(struct fl_go_table *table, Elf *elf);
/* The same, given its bytes, which must outlive it. */
void fl_go_table_init(struct fl_go_table *table, const void *bytes, size_t size);

/* Both are false if no Go function holds @address. */
bool fl_go_table_place(const struct fl_go_table *table, u64 address, struct fl_go_place *place);
bool fl_go_table_rule(const struct fl_go_table *table, u64 address, struct fl_frame_rule *rule);

#endif
