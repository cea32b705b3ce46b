/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that read operations and waits have in common. */
#ifndef FL_CLI_QUERY_H
#define FL_CLI_QUERY_H

#include "cli/inputs.h"
#include "output/table/rows.h"

/* For an option with choices that was not given. */
#define FL_NOT_CHOSEN (-1)

struct fl_query {
	const struct fl_args *args;
	const char *things; /* what it asks about, as a plural noun */
	const void *data; /* the command's own */
	struct fl_inputs inputs;
	struct fl_destination to;
	struct fl_error err;
	int exit_status; /* an answer that succeeds may set it, to give a verdict */
};

/*
 * Open the inputs, which must have faults; call @answer; close them. The caller has set @args,
 * @things and @data. Returns the exit status.
 */
int fl_query_answer(struct fl_query *query, enum fl_status (*answer)(struct fl_query *query));

static inline int fl_query(const struct fl_args *args, const char *things,
			   enum fl_status (*answer)(struct fl_query *query))
{
	return fl_query_answer(&(struct fl_query){ .args = args, .things = things }, answer);
}

/* One pass over all inputs, with the user's filter, and then a warning of any loss. */
enum fl_status fl_query_run(struct fl_query *query, struct fl_sink *sink);

/* Tell the user why a table has no rows, if @count is 0. */
void fl_query_note_if_empty(const struct fl_query *query, u64 count);

#endif
