// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/coverage.h"

#include <stdio.h>

#include "base/text.h"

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
	coverage->lacks |= ~recording->content;
	coverage->damage += recording->damage;
}

void fl_coverage_deinit(struct fl_coverage *coverage)
{
	fl_vec_deinit(&coverage->recordings);
}

static void add_gap(struct fl_gaps *gaps, enum fl_gap_effect effect, u64 count, const char *what)
{
	struct fl_gap *gap = &gaps->items[gaps->count];

	if (!count)
		return;
	gap->effect = effect;
	snprintf(gap->message.text, sizeof(gap->message.text), "%s %s", fl_format_count(count).text,
		 what);
	gaps->count++;
}

void fl_find_gaps(struct fl_gaps *gaps, const struct fl_recording *recording)
{
	u64 explained = recording->overwritten_events + recording->dropped_events +
			recording->missed_events;
	char *damage = fl_asprintf("damaged %s %s",
				   recording->damage > 1 ? "parts skipped; the first is" :
							   "part skipped;",
				   recording->first_damage.text);

	gaps->count = 0;
	add_gap(gaps, FL_GAP_BY_DESIGN, recording->overwritten_events,
		"earlier events were overwritten, so only the end of the recording is here");
	add_gap(gaps, FL_GAP_IN_TOTALS, recording->dropped_events,
		recording->content & FL_HAS_FAULTS ?
			"events were lost, so totals are too low; record with a larger --buffer-size" :
			"events were lost, so totals are too low; give perf record a larger -m");
	add_gap(gaps, FL_GAP_IN_TOTALS, recording->missed_events,
		"events were lost as the kernel skipped a probe, so totals are too low");
	add_gap(gaps, FL_GAP_IN_TOTALS,
		recording->lost_events - FL_MIN(explained, recording->lost_events),
		"events were lost, so totals are too low");
	add_gap(gaps, FL_GAP_IN_TOTALS, recording->untraced_tasks,
		"tasks were not traced, as the module's task table was full; raise --max-tasks");
	add_gap(gaps, FL_GAP_IN_NAMES, recording->unnamed_files,
		"files have no name, as the module's file table was full; raise --max-files");
	add_gap(gaps, FL_GAP_IN_NAMES, recording->overlong_paths,
		"files have no name, as their paths were too long to record");
	if (recording->silenced) {
		struct fl_gap *gap = &gaps->items[gaps->count++];

		gap->effect = FL_GAP_IN_TOTALS;
		snprintf(gap->message.text, sizeof(gap->message.text),
			 "an unknown number of events are missing: %s", recording->silenced);
	}
	add_gap(gaps, FL_GAP_IN_FILE, recording->damage, damage);
	free(damage);
}

bool fl_recording_counts_its_loss(const struct fl_recording *recording)
{
	return !recording->damage && !recording->untraced_tasks && !recording->silenced;
}
