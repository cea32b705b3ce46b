/* SPDX-License-Identifier: GPL-2.0 */
/* The last step of a recording: replacing the raw dump with a small one that has its symbols. */
#ifndef FL_RECORD_REPACK_H
#define FL_RECORD_REPACK_H

#include "base/source.h"
#include "dump/writer.h"
#include "record/session.h"

/*
 * Write to @packed all of @raw, a whole dump, but for its stack bytes, which become frames. Of
 * @session it uses the files and the descriptor for kernel symbols. It reads the traced programs'
 * files, and so can block or, in libdw, crash.
 */
enum fl_status fl_write_packed(struct fl_context *context, const struct fl_source *raw,
			       const struct fl_session *session, struct fl_dump_writer *packed,
			       struct fl_error *err);

#endif
