/* SPDX-License-Identifier: GPL-2.0 */
/* The recording that the module is making for us, and getting its contents out. */
#ifndef FL_RECORD_SESSION_H
#define FL_RECORD_SESSION_H

#include <faultline/control.h>

#include "record/file_table.h"

/* The most that one call of fl_session_sink.pages brings. */
#define FL_MAX_DRAINED_PAGES 32

/* Takes what a session drains. What it is given lasts only for the call. */
struct fl_session_sink {
	/*
	 * Entries of the file table, cgroups included, before any page that uses them. An entry can
	 * come again with its build id.
	 */
	enum fl_status (*files)(struct fl_session_sink *sink, const struct fl_traced_file *files,
				size_t count, struct fl_error *err);
	/* The next complete pages of one CPU. */
	enum fl_status (*pages)(struct fl_session_sink *sink, const struct fl_page *const *pages,
				size_t count, struct fl_error *err);
	size_t files_given; /* starts as zero */
};

struct fl_mapped_ring {
	const u8 *pages; /* NULL until the ring has had a page */
	u64 consumed;
	u64 produced;
};

struct fl_session {
	struct fl_context *context;
	int control; /* -1 when closed */
	int symbols; /* the same file again, which owns no recording and so can stay open */
	struct fl_info info;
	struct fl_mapped_ring *rings; /* by CPU */
	struct fl_file_table files;
	u64 max_size; /* of the next dump, or FL_UNKNOWN */
};

/* Leaves it closed. fl_session_deinit() can follow at any time. */
void fl_session_init(struct fl_session *session, struct fl_context *context);
/* Open the module, which is loaded if need be. */
enum fl_status fl_session_open(struct fl_session *session, struct fl_error *err);
enum fl_status fl_session_start(struct fl_session *session, const struct fl_setup *setup,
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

/* Give @sink the files that it has not had. */
enum fl_status fl_session_drain_files(struct fl_session *session, struct fl_session_sink *sink,
				      struct fl_error *err);
/* In stream mode, give it those and the pages that are complete. */
enum fl_status fl_session_drain(struct fl_session *session, struct fl_session_sink *sink,
				struct fl_error *err);

/* Have the module copy what is still in the rings, what is open, and its totals, as a dump. */
enum fl_status fl_session_snapshot(const struct fl_session *session, int *fd, struct fl_error *err);

#endif
