// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/coverage.h"

void fl_coverage_add(struct fl_coverage *coverage, const struct fl_recording *recording)
{
	bool first = !coverage->recordings.count;

	*fl_vec_push(&coverage->recordings) = recording;
	coverage->host = first || coverage->host == recording->host ? recording->host : NULL;
	coverage->hook = first || coverage->hook == recording->hook ? recording->hook : NULL;
	coverage->clock = first || coverage->clock == recording->clock ? recording->clock : NULL;
	coverage->duration_ns = fl_add_saturating(coverage->duration_ns, recording->duration_ns);
	coverage->lost_events += recording->lost_events;
	coverage->overwritten_events += recording->overwritten_events;
	coverage->untraced_tasks += recording->untraced_tasks;
	coverage->unnamed_files += recording->unnamed_files;
	coverage->damage += recording->damage;
}

void fl_coverage_deinit(struct fl_coverage *coverage)
{
	fl_vec_deinit(&coverage->recordings);
}
