/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The first process's end of the line to the analyst. Nothing here waits for it. When it stalls or
 * crashes, another takes its place without the file to blame, and reads the history again.
 */
#ifndef FL_CLI_CMD_TOP_LINK_H
#define FL_CLI_CMD_TOP_LINK_H

#include "cli/cmd_top_messages.h"
#include "record/helper.h"
#include "record/live_history.h"

/* After this many analysts have failed, the next opens no traced file at all. */
#define FL_MAX_ANALYST_FAILURES 4
/* How often fl_link_step() wants to be called while a question is open. */
#define FL_LINK_PERIOD_NS (FL_NS_PER_SEC / 20)

struct fl_link {
	bool asking; /* @question has not been answered */
	struct fl_analyst_question question;
	struct fl_buf answer;

	/* Private. */
	struct fl_history *history;
	struct fl_analyst_brief brief;
	struct fl_helper analyst;
	size_t last_file_sent;
	struct fl_file_refusal refusals[FL_MAX_ANALYST_FAILURES];
	int refusal_count;
	bool refuse_all;
	u64 looked_ns;
	u64 cpu_ns;
	u64 idle_ns;
};

/* The history's recorder has been started. fl_link_deinit() follows even a failure. */
enum fl_status fl_link_init(struct fl_link *link, struct fl_history *history, u64 slow_ns,
			    struct fl_error *err);
void fl_link_deinit(struct fl_link *link);

/* Send @question with the files and pages that are new. No other may be open. */
enum fl_status fl_link_ask(struct fl_link *link, const struct fl_analyst_question *question,
			   struct fl_error *err);
/* Becomes readable when fl_link_step() has something to do. */
struct pollfd fl_link_awaited(const struct fl_link *link);
/*
 * FL_OK    There is no answer yet.
 * FL_END   @link->answer is the answer to @link->question.
 * others   No analyst can be made to work.
 */
enum fl_status fl_link_step(struct fl_link *link, struct fl_error *err);

#endif
