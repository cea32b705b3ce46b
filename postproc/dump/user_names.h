/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the user instructions that a dump refers to, so that it needs no binaries. */
#ifndef FL_DUMP_USER_NAMES_H
#define FL_DUMP_USER_NAMES_H

#include "dump/user_stacks.h"
#include "symbols/code_names.h"

#define FL_NAME_COLUMNS 5

/* Builds FL_STREAM_USER_NAMES. The caller sets @context. Other fields start as zero. */
struct fl_user_names_writer {
	struct fl_context *context;
	struct fl_buf columns[FL_NAME_COLUMNS];
	struct fl_map numbers; /* of the strings, by their interned address */
	struct fl_user_place previous;
	u64 previous_start;
	u32 previous_line;
};

/* Places that come in order of origin and offset take the least room. */
void fl_user_names_add(struct fl_user_names_writer *writer, struct fl_user_place place,
		       const struct fl_code_names *names);
/* Append the stream to @stream, and free the rest. */
void fl_user_names_finish(struct fl_user_names_writer *writer, struct fl_buf *stream);

/* All zeros is empty. */
struct fl_user_names {
	struct fl_map places; /* by origin and offset */
	struct fl_arena storage;
};

/* What is malformed, and all after it, is left out. */
void fl_user_names_read(struct fl_user_names *table, const struct fl_buf *stream);
/* The same for FL_STREAM_USER_SYMBOLS, which dumps before version 3 have instead. */
void fl_user_names_read_symbols(struct fl_user_names *table, const struct fl_buf *stream);
/* False, with @names untouched, if the dump does not say. */
bool fl_user_names_find(const struct fl_user_names *table, struct fl_user_place place,
			struct fl_code_names *names);
void fl_user_names_deinit(struct fl_user_names *table);

#endif
