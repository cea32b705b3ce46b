/* SPDX-License-Identifier: GPL-2.0 */
/* The stream that names each user instruction that faulted, so that a dump needs no binaries. */
#ifndef FL_DUMP_USER_SYMBOLS_H
#define FL_DUMP_USER_SYMBOLS_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/map.h"
#include "event/names.h"

/* @location is NULL to say that the binary was read, and has no symbol there. */
void fl_user_symbol_write(struct fl_buf *stream, const struct fl_code *code,
			  const struct fl_location *location);

/* All zeros is empty. */
struct fl_user_symbols {
	struct fl_map locations; /* by file id and offset */
	struct fl_arena arena;
};

/* @files is struct fl_file by id. What is malformed, and all after it, is left out. */
void fl_user_symbols_read(struct fl_user_symbols *symbols, const struct fl_buf *stream,
			  const struct fl_map *files);
/* NULL if the dump does not say. The function is NULL where it says that there is no symbol. */
const struct fl_location *fl_user_symbol_find(const struct fl_user_symbols *symbols,
					      const struct fl_code *code);
void fl_user_symbols_deinit(struct fl_user_symbols *symbols);

#endif
