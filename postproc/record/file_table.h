/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder's copy of the module's file table. It adds build ids, and keeps a way to read each
 * program's symbols at the end, when the file may be deleted, rewritten, or out of sight.
 */
#ifndef FL_RECORD_FILE_TABLE_H
#define FL_RECORD_FILE_TABLE_H

#include <sys/types.h>

#include "dump/writer.h"
#include "event/names.h"
#include "symbols/binary.h"

struct fl_known_file {
	struct fl_file_info info;
	const char *path; /* interned */
	int fd; /* the file or a copy of it; or -1 */
	bool is_copy;
};

/* All zeros is empty. */
struct fl_file_table {
	FL_VEC(struct fl_known_file) files; /* at their id less one */
	size_t kept;
	u64 kept_bytes;
	u64 copied_bytes;
};

/* Fetch the entries that are new in the module. */
void fl_file_table_update(struct fl_file_table *table, int control);
/* Write entries from *@written on, and move that past them. @flags are those of a chunk. */
enum fl_status fl_file_table_write(const struct fl_file_table *table, size_t *written,
				   struct fl_dump_writer *writer, u16 flags, struct fl_error *err);
/* @file as it was when it was mapped, or NULL. */
struct fl_binary *fl_file_table_binary(const struct fl_file_table *table,
				       const struct fl_file *file);
void fl_file_table_deinit(struct fl_file_table *table);

#endif
