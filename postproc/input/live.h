/* SPDX-License-Identifier: GPL-2.0 */
/* The events of a recording that is still going on, from its ring pages, in time order. */
#ifndef FL_INPUT_LIVE_H
#define FL_INPUT_LIVE_H

#include <faultline/dump.h>

#include "base/cursor.h"
#include "event/reader.h"
#include "symbols/binary.h"

struct fl_live;

/* How a live reader gets at the traced programs. */
struct fl_live_programs {
	/* Called for each use of @file. NULL if it cannot be had. The result stays the callee's. */
	struct fl_binary *(*get)(struct fl_live_programs *programs, const struct fl_file *file);
	bool read_jit_maps;
};

/* @programs outlives the reader. */
struct fl_live *fl_live_create(struct fl_context *context, const struct fl_info *info,
			       struct fl_live_programs *programs);
void fl_live_destroy(struct fl_live *live);

struct fl_recording *fl_live_recording(struct fl_live *live);
/* Before the first page: the BIT(enum fl_event_type)s that are wanted. */
void fl_live_want(struct fl_live *live, u32 types);

/* An entry of the module's file table, before any page that uses it. */
void fl_live_add_file(struct fl_live *live, const struct fl_file_info *info, const char *path);
/*
 * Copies @pages, which are whole and back to back, and unwinds the stacks in them. Each CPU's must
 * be in order. The events of any that are left out count as lost. Call it only before the
 * first fl_live_next(), or after one that gave NULL.
 */
void fl_live_add_pages(struct fl_live *live, struct fl_cursor pages);

/*
 * The next event before @until_ns, or NULL. It lasts until the next call. Every CPU's pages up to
 * that time must have been added. Later events wait, since another CPU may yet have earlier ones.
 */
const struct fl_event *fl_live_next(struct fl_live *live, u64 until_ns);

/*
 * Once the events up to @totals->end_time have been taken: bring the recording's duration and its
 * counts of loss up to date, and drop what only those events needed.
 */
void fl_live_take_totals(struct fl_live *live, const struct fl_totals *totals);

#endif
