/* SPDX-License-Identifier: GPL-2.0 */
/* The groups, lists and rankings that `faults`, `execs`, `ops` and `waits` all offer. */
#ifndef FL_CLI_VIEW_H
#define FL_CLI_VIEW_H

#include "cli/query.h"

/* The command sets the first two members, and its options the rest. */
struct fl_view_options {
	const struct fl_entity *entity;
	const char *default_keys;
	const char *keys;
	u64 top;
	bool list;
	bool only_open;
	u64 slowest;
	u32 ops; /* only these of the entity's types; 0 for all */
};

/* How many of groups, a list and a ranking the options ask for. */
int fl_view_choices(const struct fl_view_options *view);

/* Print what @view asks for. Returns the exit status. */
int fl_view_run(const struct fl_args *args, const struct fl_view_options *view);

#endif
