/* SPDX-License-Identifier: GPL-2.0 */
/* The last step of a recording: replacing the raw dump with a small one that has its symbols. */
#ifndef FL_RECORD_REPACK_H
#define FL_RECORD_REPACK_H

#include "record/dump_file.h"
#include "record/session.h"

/*
 * @raw is whole and published. If packing fails, or would pass the size limit, @raw is left as it
 * is and there is a warning. Gives the size of whichever file remains.
 */
u64 fl_repack(const struct fl_dump_file *raw, const struct fl_session *session);

#endif
