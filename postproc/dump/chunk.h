/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a dump's chunks, and getting at what they hold. */
#ifndef FL_DUMP_CHUNK_H
#define FL_DUMP_CHUNK_H

#include <faultline/dump.h>

#include "base/buf.h"
#include "base/cursor.h"
#include "base/source.h"

#define FL_CHUNK_REACH(flags) ((flags) >> FL_CHUNK_REACH_SHIFT & 63)

struct fl_chunk_ref {
	struct fl_chunk header;
	u64 offset; /* of the header, in the file */
};

/* Whether @source starts as a dump does, even one that is cut or damaged there. */
bool fl_is_dump(const struct fl_source *source);

/*
 * FL_E_CORRUPT      The chunks may still be good.
 * FL_E_UNSUPPORTED  It is of a newer format version.
 */
enum fl_status fl_dump_check_header(const struct fl_source *source, struct fl_error *err);

/*
 * Read the chunk header at *@offset, and move that past the chunk. The payload is in the file
 * but has not been checked.
 *
 * FL_END        *@offset is the end of the file.
 * FL_E_CORRUPT  *@offset has moved on to the next sound header, or to the end.
 */
enum fl_status fl_chunk_next(const struct fl_source *source, u64 *offset,
			     struct fl_chunk_ref *chunk, struct fl_error *err);

/*
 * Check a payload. *@payload then covers it in @source or, if it was compressed, in @scratch; its
 * complaints then count from the payload's start as if it were not.
 */
enum fl_status fl_chunk_load(const struct fl_source *source, const struct fl_chunk_ref *chunk,
			     struct fl_buf *scratch, struct fl_cursor *payload,
			     struct fl_error *err);

#endif
