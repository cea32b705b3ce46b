/* SPDX-License-Identifier: GPL-2.0 */
/* Writing what a recorder drains into a dump, as it comes. */
#ifndef FL_RECORD_RAW_DUMP_H
#define FL_RECORD_RAW_DUMP_H

#include "record/dump_file.h"
#include "record/recorder.h"

/* All zeros is closed. The caller creates @file. */
struct fl_raw_dump {
	struct fl_dump_file file;
	struct fl_session_sink sink;
	struct fl_recorder *recorder;
	const char *trigger; /* interned, or NULL */
	bool full; /* something has been left out, to stay within the session's size limit */

	u64 events;
	u64 ring_events; /* those that are not merely open */
	struct fl_map called; /* with --func: see fl_functions_find_called() */
	/* Known once the dump is ended. */
	u64 ring_events_made;
	struct fl_totals totals;
};

/* Write the description and the notes, and make @sink ready. @trigger may be NULL. */
enum fl_status fl_raw_dump_begin(struct fl_raw_dump *dump, struct fl_recorder *recorder,
				 const char *trigger, struct fl_error *err);
/* Write the last files and notes, the module's snapshot, and the trailer. @snapshot is closed. */
enum fl_status fl_raw_dump_end(struct fl_raw_dump *dump, int snapshot, struct fl_error *err);
/* Warn of what an ended dump lacks, and say what it holds. */
void fl_raw_dump_sum_up(const struct fl_raw_dump *dump, const char *name, u64 size);
void fl_raw_dump_close(struct fl_raw_dump *dump);

#endif
