/* SPDX-License-Identifier: GPL-2.0 */
/* What stands out in a summary, and what to change. docs/findings.md gives the thresholds. */
#ifndef FL_ANALYSIS_ADVICE_FINDINGS_H
#define FL_ANALYSIS_ADVICE_FINDINGS_H

#include "analysis/latency/summary.h"

#define FL_MAX_FINDINGS 3

struct fl_finding {
	char *text; /* it can hold names from the trace, as they are */
	char *command; /* the one that shows more */
	/* These three are NULL, NULL and FL_UNKNOWN for a finding that has no advice. */
	const char *rule;
	char *advice; /* what to type or to call stands between backquotes */
	u64 win_ns; /* the time that the advice could win */
	u64 weight_ns; /* the time that it accounts for */
};

/* The weightiest first. There are none when nothing stands out. */
struct fl_findings {
	struct fl_finding items[FL_MAX_FINDINGS];
	size_t count;
};

/* @arguments ends each command: the user's filters and files, with a space before each. */
void fl_findings_init(struct fl_findings *findings, const struct fl_summary *summary,
		      const char *arguments);
void fl_findings_deinit(struct fl_findings *findings);

#endif
