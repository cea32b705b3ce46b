/* SPDX-License-Identifier: GPL-2.0 */
/* The first process of `top`: it records, and shows what the analyst makes of the recording. */
#ifndef FL_CLI_CMD_TOP_WATCH_H
#define FL_CLI_CMD_TOP_WATCH_H

#include "output/top/printed.h"
#include "record/options.h"

struct fl_top_options {
	struct fl_record_options record;
	struct fl_top_choice choice;
	u64 interval_ns;
	u64 slow_ns;
	u64 history_size;
};

/* *@exit_status is the command's, or 0 if there is none or the user quit. */
enum fl_status fl_top(struct fl_context *context, const struct fl_top_options *options,
		      int *exit_status, struct fl_error *err);

#endif
