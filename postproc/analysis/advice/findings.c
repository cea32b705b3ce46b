// SPDX-License-Identifier: GPL-2.0
#include "analysis/advice/search.h"

static void free_finding(struct fl_finding *finding)
{
	free(finding->text);
	free(finding->command);
	free(finding->advice);
}

/* What is stuck comes first, since nobody knows how long it will take. Then what has advice. */
static int rank_of(const struct fl_finding *finding)
{
	return finding->weight_ns == FL_UNKNOWN ? 2 : finding->advice != NULL;
}

static bool outweighs(const struct fl_finding *a, const struct fl_finding *b)
{
	return rank_of(a) != rank_of(b) ? rank_of(a) > rank_of(b) : a->weight_ns > b->weight_ns;
}

void fl_search_offer(struct fl_search *search, struct fl_finding finding, const char *command)
{
	struct fl_findings *findings = search->findings;
	size_t i;

	finding.command = fl_asprintf("faultline %s%s", command, search->arguments);
	if (findings->count == FL_MAX_FINDINGS) {
		if (!outweighs(&finding, &findings->items[FL_MAX_FINDINGS - 1])) {
			free_finding(&finding);
			return;
		}
		free_finding(&findings->items[--findings->count]);
	}
	for (i = findings->count++; i && outweighs(&finding, &findings->items[i - 1]); i--)
		findings->items[i] = findings->items[i - 1];
	findings->items[i] = finding;
}

void fl_findings_init(struct fl_findings *findings, const struct fl_summary *summary,
		      const char *arguments)
{
	struct fl_search search = { .findings = findings,
				    .summary = summary,
				    .arguments = arguments };

	*findings = (struct fl_findings){};
	fl_apply_rules(&search);
	fl_observe(&search);
}

void fl_findings_deinit(struct fl_findings *findings)
{
	while (findings->count)
		free_finding(&findings->items[--findings->count]);
}
