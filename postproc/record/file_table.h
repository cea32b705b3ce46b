/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder's copy of the module's table of files and cgroups. It adds build ids, and keeps a
 * way to read each program's symbols at the end, when the file may be deleted, rewritten, or out
 * of sight. Only the last two functions here can wait on a traced file.
 */
#ifndef FL_RECORD_FILE_TABLE_H
#define FL_RECORD_FILE_TABLE_H

#include "dump/writer.h"
#include "event/names.h"
#include "record/inspectors.h"
#include "symbols/binary.h"

/* What finishing has learnt of the files. It is in memory that the recorder and its helper share.
 */
struct fl_file_access {
	volatile u32 in_use; /* the id of the file that is to blame for a stall or a crash, or 0 */
	u32 refusal_count;
	struct fl_file_refusal {
		u64 inode;
		u32 device;
		bool whole_device;
	} refusals[2 * FL_MAX_INSPECTORS];
};

/* All zeros is empty, once @context is set. */
struct fl_file_table {
	struct fl_context *context;
	FL_VEC(struct fl_traced_file) files; /* in order of id; see fl_file_table_get() */
	size_t forgotten; /* how many came before the first of @files */
	size_t remembered; /* older entries than this many may be forgotten; 0 to keep all */
	FL_VEC(u32) revised; /* the ids that have gained a build id; the table's user empties it */

	struct fl_inspectors inspectors;
	FL_VEC(u32) waiting; /* the ids that are yet to be inspected */
	size_t kept;
	u64 kept_bytes;
	u64 copied_bytes;

	struct fl_file_access *access; /* only in the helper that finishes a dump */
	bool refuse_all; /* there: earlier attempts stalled or crashed, so open nothing of the
			    tasks' */
};

/* NULL if there is no such entry, or it has been forgotten. */
static inline struct fl_traced_file *fl_file_table_get(const struct fl_file_table *table, size_t id)
{
	const size_t index = id - 1 - table->forgotten;

	return index < table->files.count ? &table->files.items[index] : NULL;
}

/* The entries whose ids are above *@last_id, which moves to the last of them. */
const struct fl_traced_file *fl_file_table_since(const struct fl_file_table *table, size_t *last_id,
						 size_t *count);

/* Fetch the entries that are new in the module, and move the inspection of programs along. */
void fl_file_table_update(struct fl_file_table *table, int control);
/* A descriptor that becomes readable when fl_file_table_update() has more to do, or -1. */
int fl_file_table_awaited(const struct fl_file_table *table);
void fl_file_table_deinit(struct fl_file_table *table);

/* Write @count entries as chunks with these @flags. */
enum fl_status fl_write_file_entries(const struct fl_traced_file *files, size_t count,
				     struct fl_dump_writer *writer, u16 flags,
				     struct fl_error *err);
/* Write what fl_file_table_since() gives for @written. */
enum fl_status fl_file_table_write(const struct fl_file_table *table, size_t *written,
				   struct fl_dump_writer *writer, u16 flags, struct fl_error *err);

/* Say that @file, which was opened earlier, is being read again. */
static inline void fl_file_table_note_use(const struct fl_file_table *table,
					  const struct fl_file *file)
{
	if (table->access)
		table->access->in_use = file->id;
}

/* The file as it was when it was mapped, for the caller to close; or -1, or NULL. */
int fl_file_table_open(const struct fl_file_table *table, u32 id);
struct fl_binary *fl_file_table_binary(const struct fl_file_table *table,
				       const struct fl_file *file);

#endif
