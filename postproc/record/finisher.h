/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finishing a dump: replacing the raw one with a packed one, which has names and no stack bytes.
 * That reads the traced programs, which can stall or crash the reader, so a helper does it. When
 * one fails, another starts over without the file or the file system that is to blame.
 */
#ifndef FL_RECORD_FINISHER_H
#define FL_RECORD_FINISHER_H

#include "record/dump_file.h"
#include "record/session.h"

/* How often fl_finisher_step() wants to be called. */
#define FL_FINISHER_PERIOD_MS 100
#define FL_FINISHER_PERIOD_NS (FL_FINISHER_PERIOD_MS * 1000000ULL)

struct fl_finisher;

/* @raw is whole, and must outlive the finisher. A result over @max_size is a failure. */
struct fl_finisher *fl_finisher_create(struct fl_dump_file *raw, struct fl_session *session,
				       u64 max_size);
void fl_finisher_destroy(struct fl_finisher *finisher);

/* A descriptor that becomes readable when there is something to do, or -1. */
int fl_finisher_awaited(const struct fl_finisher *finisher);
/*
 * Never waits.
 *
 * FL_OK    It is not done yet.
 * FL_END   The packed dump has replaced the raw one, on disk and in the caller's structure.
 * others   The raw dump is as it was.
 */
enum fl_status fl_finisher_step(struct fl_finisher *finisher, struct fl_error *err);

/* Do all of that, within the session's size limit, and wait for it. */
enum fl_status fl_finish(struct fl_dump_file *raw, struct fl_session *session,
			 struct fl_error *err);
/* Say what it means for @raw that finishing has failed with @err. */
void fl_warn_of_unfinished(const struct fl_dump_file *raw, const struct fl_session *session,
			   const struct fl_error *err);

#endif
