/* SPDX-License-Identifier: GPL-2.0 */
/* The recording that the module is making for us, and getting its contents into a dump. */
#ifndef FL_RECORD_SESSION_H
#define FL_RECORD_SESSION_H

#include <faultline/control.h>

#include "dump/writer.h"
#include "record/file_table.h"

struct fl_mapped_ring {
	const u8 *pages; /* NULL until the ring has had a page */
	u64 consumed;
};

/* Of the dump being written. */
struct fl_dump_tally {
	size_t files;
	u64 events;
	u64 ring_events; /* those that are not merely open */
	u64 ring_events_made; /* from here on, known once the snapshot is written */
	struct fl_totals totals;
};

struct fl_session {
	int control; /* -1 when closed */
	int symbols; /* the same file again, which owns no recording and so can stay open */
	const char *directory;
	struct fl_info info;
	struct fl_mapped_ring *rings; /* by CPU */
	struct fl_file_table files;
	struct fl_dump_tally tally;
	u64 max_size; /* pages that would take a dump past this are left out */
	bool full; /* some have been */
};

/* fl_session_deinit() follows even a failure. */
enum fl_status fl_session_init(struct fl_session *session, struct fl_error *err);
enum fl_status fl_session_start(struct fl_session *session, const struct fl_config *config,
				struct fl_error *err);
struct fl_totals fl_session_totals(const struct fl_session *session);
/* Hand partly filled pages over too. */
void fl_session_flush(const struct fl_session *session);
/* Spares the job that cost later. A ring that cannot be mapped yet is left until it has pages. */
void fl_session_map_rings(struct fl_session *session);
void fl_session_stop(const struct fl_session *session);
/* Free the module for the next recording. Files and symbols can still be had. */
void fl_session_close(struct fl_session *session);
void fl_session_deinit(struct fl_session *session);

/* In stream mode, write the pages that are complete, and the files that they name. */
enum fl_status fl_session_drain(struct fl_session *session, struct fl_dump_writer *writer,
				struct fl_error *err);

/* Have the module copy what is still in the rings, what is open, and its totals. */
enum fl_status fl_session_snapshot(const struct fl_session *session, int *fd, struct fl_error *err);
/* Write that, and close @fd. */
enum fl_status fl_session_write_snapshot(struct fl_session *session, int fd,
					 struct fl_dump_writer *writer, struct fl_error *err);

#endif
