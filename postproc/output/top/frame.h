/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the screen can show of one moment: every grouping, and the story of each operation that
 * is listed. So no key has to wait for the model, and a paused view can still be explored. A frame
 * has no pointers into the board, and can be sent to another process.
 */
#ifndef FL_OUTPUT_TOP_FRAME_H
#define FL_OUTPUT_TOP_FRAME_H

#include <stdio.h>

#include "analysis/top/board.h"
#include "base/cursor.h"

enum fl_top_total { FL_TOP_ALL_FAULTS, FL_TOP_ALL_EXECS, FL_TOP_ALL_OTHERS, FL_TOP_TOTALS };

/* Here and below, a text is an offset for fl_frame_text(). All are safe on a terminal. */
struct fl_top_row {
	u64 count;
	u64 total_ns;
	u64 p99_ns;
	u64 max_ns;
	size_t name;
};

struct fl_top_table {
	size_t first; /* in the frame's rows */
	size_t count;
	u64 estimated_ns;
};

struct fl_top_entry {
	u64 start_ns;
	u64 duration_ns;
	s32 pid;
	size_t comm;
	size_t what;
	size_t story; /* lines */
};

struct fl_top_moment {
	u64 now_ns;
	u64 lost_events;
	u64 slow_ns;
	struct fl_top_figures {
		u64 duration_ns;
		struct fl_top_row totals[FL_TOP_TOTALS];
		struct fl_top_table tables[FL_TOP_GROUPINGS];
	} periods[FL_TOP_PERIODS];
	struct fl_top_entries {
		u32 count;
		struct fl_top_entry items[FL_RECENT_MAX]; /* the latest first */
	} lists[FL_TOP_LISTS];
	size_t row_count;
};

/* All zeros is empty. */
struct fl_top_frame {
	struct fl_top_moment moment;
	FL_VEC(struct fl_top_row) rows;
	struct fl_buf texts;
};

/* Write the frame of @board, which is up to date. Stacks in stories are wrapped to @width. */
void fl_write_top_frame(FILE *out, struct fl_board *board, const struct fl_recording *recording,
			size_t width);
/* Replace @frame with what that wrote. False, with @frame as it was, if @bytes are cut short. */
bool fl_top_frame_read(struct fl_top_frame *frame, struct fl_cursor bytes);
void fl_top_frame_deinit(struct fl_top_frame *frame);

static inline const char *fl_frame_text(const struct fl_top_frame *frame, size_t text)
{
	return (const char *)frame->texts.data + text;
}

#endif
