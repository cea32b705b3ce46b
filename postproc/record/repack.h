/* SPDX-License-Identifier: GPL-2.0 */
/* The last step of a recording: replacing the raw dump with a small one that has its symbols. */
#ifndef FL_RECORD_REPACK_H
#define FL_RECORD_REPACK_H

#include "record/dump_file.h"
#include "record/file_table.h"

/*
 * @raw is whole and published. If packing fails, or would pass @max_size, @raw is left as it is
 * and there is a warning. Gives the size of whichever file remains.
 */
u64 fl_repack(const struct fl_dump_file *raw, const struct fl_file_table *files, u64 max_size);

#endif
