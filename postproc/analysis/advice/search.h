/* SPDX-License-Identifier: GPL-2.0 */
/* What the two sources of findings share: the rules, which advise, and the plain observations. */
#ifndef FL_ANALYSIS_ADVICE_SEARCH_H
#define FL_ANALYSIS_ADVICE_SEARCH_H

#include "analysis/advice/findings.h"

/* Observations that a rule's finding can make needless, by explaining them. */
enum fl_topic {
	FL_TOPIC_READS = BIT(0),
	FL_TOPIC_RECLAIM = BIT(1),
	FL_TOPIC_HUGE_PAGES = BIT(2),
	FL_TOPIC_FAILED_EXECS = BIT(3),
};

struct fl_search {
	struct fl_findings *findings;
	const struct fl_summary *summary;
	const char *arguments; /* as for fl_findings_init() */
	u32 explained; /* enum fl_topic */
};

/* Keep @finding if it is among the best so far. Its strings are taken over, but for the command. */
void fl_search_offer(struct fl_search *search, struct fl_finding finding, const char *command);

void fl_apply_rules(struct fl_search *search);
void fl_observe(struct fl_search *search);

#endif
