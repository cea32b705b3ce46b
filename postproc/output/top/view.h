/* SPDX-License-Identifier: GPL-2.0 */
/* What the user has chosen to see of a frame, and drawing that with ncurses. */
#ifndef FL_OUTPUT_TOP_VIEW_H
#define FL_OUTPUT_TOP_VIEW_H

#include "output/top/frame.h"

enum fl_top_order { FL_BY_TIME, FL_BY_COUNT, FL_BY_P99, FL_BY_MAX, FL_TOP_ORDERS };
enum fl_top_page { FL_TOP_TABLES, FL_TOP_STORY, FL_TOP_HELP };

#define FL_NO_SELECTION (-1)

struct fl_top_view {
	struct fl_top_frame frame;
	bool has_frame;
	struct fl_buf target; /* this and @message are safe on a terminal */
	struct fl_buf message;
	bool message_warns;

	enum fl_top_page page;
	enum fl_top_period period;
	enum fl_top_grouping grouping;
	enum fl_top_order order;
	bool paused;
	int selected; /* counts through the slow operations and then the execs */
	/* Drawing keeps these two within what there is. */
	int first_row; /* of the table */
	int first_line; /* of a story, or the help */
	int page_size; /* how many rows or lines were last drawn */
};

/* Call it once, when ncurses has started. */
void fl_top_choose_colours(void);
void fl_top_draw(struct fl_top_view *view);

#endif
