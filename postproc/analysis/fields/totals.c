// SPDX-License-Identifier: GPL-2.0
#include "analysis/fields/totals.h"

struct fl_figures fl_figures_of(const struct fl_group *group, u64 whole_ns)
{
	return (struct fl_figures){ group, fl_group_sums(group),
				    fl_histogram_percentiles(&group->latency), whole_ns };
}

static const struct fl_figures *totals_of(const struct fl_subject *subject)
{
	return subject->item;
}

static struct fl_value get_total(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->group->latency.total_ns);
}

static struct fl_value get_percent(struct fl_subject *subject)
{
	const struct fl_figures *totals = totals_of(subject);

	return fl_real_value(fl_percent_of(totals->group->latency.total_ns, totals->whole_ns));
}

static struct fl_value get_count(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->group->count);
}

static struct fl_value get_p50(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->usual.p50_ns);
}

static struct fl_value get_p90(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->usual.p90_ns);
}

static struct fl_value get_p99(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->usual.p99_ns);
}

static struct fl_value get_max(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->usual.max_ns);
}

static struct fl_value get_on_cpu(struct fl_subject *subject)
{
	return fl_number_value(fl_group_cpu_ns(totals_of(subject)->group));
}

static struct fl_value get_blocked(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->group->blocked_ns);
}

static struct fl_value get_runnable(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->group->runnable_ns);
}

/* The headings are padded so that the tables of a report line up. */
const struct fl_field fl_figure_fields[] = {
	{ "total_ns", "  TOTAL", FL_TYPE_DURATION, get_total, FL_SHOWN },
	{ "percent", " SHARE", FL_TYPE_PERCENT, get_percent, FL_SHOWN },
	{ "count", "    COUNT", FL_TYPE_COUNT, get_count, FL_SHOWN },
	{ "p50_ns", "    P50", FL_TYPE_DURATION, get_p50, FL_SHOWN_IF_ROOM },
	{ "p90_ns", "    P90", FL_TYPE_DURATION, get_p90, FL_SHOWN_IF_AMPLE_ROOM },
	{ "p99_ns", "    P99", FL_TYPE_DURATION, get_p99, FL_SHOWN_IF_ROOM },
	{ "max_ns", "    MAX", FL_TYPE_DURATION, get_max, FL_SHOWN },
	{ "cpu_ns", "ON CPU", FL_TYPE_DURATION, get_on_cpu },
	{ "blocked_ns", "BLOCKED", FL_TYPE_DURATION, get_blocked, FL_SHOWN_IF_ROOM },
	{ "runnable_ns", "RUNNABLE", FL_TYPE_DURATION, get_runnable },
	{},
};

/* A sum is unknown if one of the group's recordings is too old to have its parts. */
static struct fl_value work_value(const struct fl_subject *subject, u64 sum)
{
	return totals_of(subject)->group->lacks & FL_HAS_CAUSES ? FL_NO_VALUE :
								  fl_number_value(sum);
}

static struct fl_value get_read_bytes(struct fl_subject *subject)
{
	return work_value(subject, totals_of(subject)->sums->work.read_bytes);
}

static struct fl_value get_reclaim(struct fl_subject *subject)
{
	return work_value(subject, totals_of(subject)->sums->work.reclaim_ns);
}

static struct fl_value get_compact(struct fl_subject *subject)
{
	return work_value(subject, totals_of(subject)->sums->work.compact_ns);
}

static struct fl_value get_readahead(struct fl_subject *subject)
{
	return work_value(subject, totals_of(subject)->sums->work.readahead_ns);
}

static struct fl_value get_estimated(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->group->estimated_ns);
}

static const struct fl_field work_fields[] = {
	{ "read_bytes", "READ", FL_TYPE_SIZE, get_read_bytes, FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "reclaim_ns", "RECLAIM", FL_TYPE_DURATION, get_reclaim, FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "compact_ns", "COMPACT", FL_TYPE_DURATION, get_compact, FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "readahead_ns", "READ-AHEAD", FL_TYPE_DURATION, get_readahead },
	{ "estimated_ns", "ESTIMATED", FL_TYPE_DURATION, get_estimated },
	{},
};

static struct fl_value get_major(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->sums->major);
}

static const struct fl_field fault_fields[] = {
	{ "major_faults", "MAJOR", FL_TYPE_COUNT, get_major },
	{},
};

static struct fl_value get_failed(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->sums->failed);
}

static struct fl_value get_faults_inside(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->sums->faults_inside.count);
}

static struct fl_value get_faults_inside_ns(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->sums->faults_inside.total_ns);
}

static struct fl_value get_faults_after(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->sums->faults_after.count);
}

static struct fl_value get_faults_after_ns(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->sums->faults_after.total_ns);
}

static struct fl_value get_phases(struct fl_subject *subject)
{
	struct fl_value value = { .phase_ns = totals_of(subject)->sums->phase_ns, .known = true };

	for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
		value.reached |= value.phase_ns[phase] ? BIT(phase) : 0;
	return value;
}

static struct fl_value get_interpreter(struct fl_subject *subject)
{
	return fl_text_value(totals_of(subject)->sums->interpreter);
}

static struct fl_value get_loader(struct fl_subject *subject)
{
	const struct fl_fault_total *loader = &totals_of(subject)->sums->loader;

	return loader->count ? fl_number_value(loader->total_ns) : FL_NO_VALUE;
}

static const struct fl_field exec_fields[] = {
	{ "failed", "FAILED", FL_TYPE_COUNT, get_failed, FL_SHOWN | FL_SPARSE },
	{ "faults_inside", "INSIDE", FL_TYPE_COUNT, get_faults_inside },
	{ "faults_inside_ns", "INSIDE TIME", FL_TYPE_DURATION, get_faults_inside_ns },
	{ "faults_after", "AFTER", FL_TYPE_COUNT, get_faults_after, FL_SHOWN_IF_AMPLE_ROOM },
	{ "faults_after_ns", "AFTER TIME", FL_TYPE_DURATION, get_faults_after_ns,
	  FL_SHOWN_IF_ROOM },
	{ "phases", "MAIN PHASES", FL_TYPE_PHASES, get_phases, FL_SHOWN_IF_AMPLE_ROOM },
	{ "interpreter", "INTERPRETER", FL_TYPE_TEXT, get_interpreter },
	{ "loader_ns", "LOADER", FL_TYPE_DURATION, get_loader, FL_SHOWN | FL_SPARSE },
	{},
};

static struct fl_value get_length(struct fl_subject *subject)
{
	return fl_number_value(totals_of(subject)->sums->length ?: FL_UNKNOWN);
}

static const struct fl_field op_fields[] = {
	{ "failed", "FAILED", FL_TYPE_COUNT, get_failed, FL_SHOWN_IF_AMPLE_ROOM | FL_SPARSE },
	{ "length", "LENGTH", FL_TYPE_SIZE, get_length, FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "faults_inside", "INSIDE", FL_TYPE_COUNT, get_faults_inside },
	{ "faults_inside_ns", "INSIDE TIME", FL_TYPE_DURATION, get_faults_inside_ns },
	{ "phases", "MAIN PHASES", FL_TYPE_PHASES, get_phases, FL_SHOWN_IF_AMPLE_ROOM | FL_SPARSE },
	{},
};

const struct fl_field *const fl_fault_totals[] = { fl_figure_fields, fault_fields, work_fields,
						   NULL };
const struct fl_field *const fl_exec_totals[] = { fl_figure_fields, exec_fields, NULL };
const struct fl_field *const fl_op_totals[] = { fl_figure_fields, op_fields, work_fields, NULL };
const struct fl_field *const fl_wait_totals[] = { fl_figure_fields, NULL };
