/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that read faults, execs and waits have in common. */
#ifndef FL_CLI_QUERY_H
#define FL_CLI_QUERY_H

#include "cli/inputs.h"
#include "output/table/rows.h"

/* For an option with choices that was not given. */
#define FL_NOT_CHOSEN (-1)

struct fl_query {
	const struct fl_args *args;
	const char *things; /* what it asks about, as a plural noun */
	struct fl_inputs inputs;
	struct fl_destination to;
	struct fl_error err;
};

/* Open the inputs, which must have faults; call @answer; close them. Returns the exit status. */
int fl_query(const struct fl_args *args, const char *things,
	     enum fl_status (*answer)(struct fl_query *query));

/* One pass over all inputs, with the user's filter, and then a warning of any loss. */
enum fl_status fl_query_run(struct fl_query *query, struct fl_sink *sink);

/* A sink that prints a row for each thing that it is given. */
struct fl_listing {
	struct fl_sink sink;
	struct fl_rows rows;
};

/* Run @listing, whose table has been begun, and finish the table. */
enum fl_status fl_query_list(struct fl_query *query, struct fl_listing *listing);

/* Run @sink, which fills @groups, and print the first @top of them; all for 0. */
enum fl_status fl_query_groups(struct fl_query *query, struct fl_sink *sink,
			       struct fl_groups *groups, const struct fl_group_layout *layout,
			       u64 top);

/* Tell the user why a table has no rows, if @count is 0. */
void fl_query_note_if_empty(const struct fl_query *query, u64 count);

#endif
