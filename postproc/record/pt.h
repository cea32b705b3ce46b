/* SPDX-License-Identifier: GPL-2.0 */
/*
 * `record --pt`: stores an Intel PT trace in the dump, with its sideband and the live kernel text.
 * Every function accepts a NULL recorder and does nothing, so a recording goes on without PT.
 * The only failures are the writer's.
 */
#ifndef FL_RECORD_PT_H
#define FL_RECORD_PT_H

#include "record/session.h"

#define FL_PT_DRAIN_PERIOD_NS 5000000

struct fl_pt_recorder;

/*
 * To trace @pid and what it starts, or with -1 everything. A @flight recorder keeps only recent
 * history, for snapshots. If PT cannot be had, this says why in one line and returns NULL.
 * PT leaves a quarter of @session's size limit to the rest of a dump.
 */
struct fl_pt_recorder *fl_pt_recorder_create(s32 pid, bool flight,
					     const struct fl_session *session);
void fl_pt_recorder_destroy(struct fl_pt_recorder *recorder);

/*
 * Start tracing. Call it once the module's hooks are on, as they change the kernel's text.
 * A flight recorder does not use @writer, here or for draining.
 */
enum fl_status fl_pt_recorder_start(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
				    struct fl_error *err);
/* Empty the kernel's rings. Call it every period, and once more after stopping. */
enum fl_status fl_pt_recorder_drain(struct fl_pt_recorder *recorder, struct fl_dump_writer *writer,
				    struct fl_error *err);
/* It is quick: a flight recorder's history is only milliseconds long, so stop it first of all. */
void fl_pt_recorder_stop(struct fl_pt_recorder *recorder);
/* Write all that a stopped flight recorder holds, and set it going again. */
enum fl_status fl_pt_recorder_snapshot(struct fl_pt_recorder *recorder,
				       struct fl_dump_writer *writer, struct fl_error *err);

#endif
