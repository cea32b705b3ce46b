/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the binaries that a recording names. One is used only if its build id is the recorded one
 * or, where none was recorded, if its size and modification time are. A file recorded with none
 * of the three is taken on trust. For the main thread only.
 */
#ifndef FL_SYMBOLS_BINARY_CACHE_H
#define FL_SYMBOLS_BINARY_CACHE_H

#include "base/map.h"
#include "symbols/binary.h"

/* The caller sets @context, and @symfs if there is one. Other fields start as zero. */
struct fl_binary_cache {
	struct fl_context *context;
	const char *symfs;
	struct fl_map by_identity;
	struct fl_map warned; /* by path */
	const struct fl_file *last_file;
	struct fl_binary *last_binary;
	unsigned int missing;
};

/* NULL, after one warning, if there is no matching binary. @file must outlive @cache. */
struct fl_binary *fl_binary_cache_get(struct fl_binary_cache *cache, const struct fl_file *file);
/* The same with no warning. *@where is its path here, or what is wrong with that file, or "". */
struct fl_binary *fl_binary_cache_seek(struct fl_binary_cache *cache, const struct fl_file *file,
				       const char **where);

/* Without a symbol, this gives what fl_locate_unknown() does. */
struct fl_location fl_binary_cache_locate(struct fl_binary_cache *cache,
					  const struct fl_code *code);

/*
 * For branch traces. It reads no DWARF, and in a stripped binary the placeholder is named for
 * the function's start, so that a jump within one function does not look like a tail call.
 */
struct fl_frame fl_binary_cache_frame(struct fl_binary_cache *cache, const struct fl_code *code);
struct fl_frame fl_branch_frame(struct fl_context *context, struct fl_binary *binary,
				const struct fl_code *code);

void fl_binary_cache_deinit(struct fl_binary_cache *cache);

#endif
