/* SPDX-License-Identifier: GPL-2.0 */
/* The user side of embed.h: all that needs the traced programs' files. */
#ifndef FL_RECORD_EMBED_USER_H
#define FL_RECORD_EMBED_USER_H

#include "dump/dump.h"
#include "dump/user_stacks.h"
#include "record/file_table.h"

typedef FL_VEC(struct fl_user_place) fl_user_places;

/*
 * Unwind @dump into @stacks. Then fill @names with FL_STREAM_USER_NAMES, for their frames and for
 * @places, which is changed.
 */
void fl_unwind_and_name(const struct fl_dump *dump, const struct fl_file_table *files,
			struct fl_user_stacks *stacks, fl_user_places *places,
			struct fl_buf *names);

#endif
