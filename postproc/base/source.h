/* SPDX-License-Identifier: GPL-2.0 */
/* An input's bytes, all addressable, so that readers can seek and take several passes. */
#ifndef FL_BASE_SOURCE_H
#define FL_BASE_SOURCE_H

#include "base/error.h"

struct fl_source {
	struct fl_context *context;
	const char *name; /* interned: the path, or "standard input" */
	const u8 *data; /* not followed by a NUL */
	size_t size;
	bool mapped; /* false when a test or fuzzer supplies the bytes */
	bool cut; /* it came from a gzip file that ends too soon */
	const char *directory; /* interned, if this is the "data" of a directory; else NULL */

	/* See fl_source_park(). */
	bool parked;
	u64 device;
	u64 inode; /* 0 unless the bytes are those of the file called @name */
};

/*
 * Map @path. "-", pipes and files that have no size, as in debugfs, are first spooled to a
 * temporary file, and so is what a gzipped file holds. UTF-16 text becomes UTF-8, and
 * no-break spaces in text become blanks.
 */
enum fl_status fl_source_open(struct fl_context *context, struct fl_source *source,
			      const char *path, struct fl_error *err);
/* Gives the size of the next piece, or 0 at the end. */
typedef size_t fl_piece_getter(void *state, const void **bytes);
/* Spool the pieces, and map them. */
enum fl_status fl_source_collect(struct fl_context *context, struct fl_source *source,
				 const char *name, fl_piece_getter *next_piece, void *state,
				 struct fl_error *err);
/* Make @source, which has its context, all of @fd. On failure errno is set. */
bool fl_source_map(struct fl_source *source, int fd);
void fl_source_close(struct fl_source *source);

/* Drop a range that has been read from resident memory. It can still be read again. */
void fl_source_release(const struct fl_source *source, size_t offset, size_t size);

/*
 * Hundreds of files would not all fit in a limited address space. If much else is mapped, parking
 * unmaps this one, and @data is of no use until it has been woken. Its contents do not change,
 * so both take a const source. Waking fails if the file has been replaced meanwhile.
 */
void fl_source_park(const struct fl_source *constant);
enum fl_status fl_source_wake(const struct fl_source *constant, struct fl_error *err);

#endif
