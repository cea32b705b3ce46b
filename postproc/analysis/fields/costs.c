// SPDX-License-Identifier: GPL-2.0
/* The fields of CPU time. It is only ever shown in groups. docs/costs.md describes them. */
#include "analysis/fields/common.h"
#include "analysis/fields/totals.h"

static const struct fl_sums *sums_of(const struct fl_subject *subject)
{
	return ((const struct fl_figures *)subject->item)->sums;
}

static u64 cpu_ns(const struct fl_subject *subject)
{
	return ((const struct fl_figures *)subject->item)->group->latency.total_ns;
}

static struct fl_value get_cpu(struct fl_subject *subject)
{
	return fl_number_value(cpu_ns(subject));
}

static struct fl_value get_fork(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_ns[FL_COST_FORK]);
}

static struct fl_value get_exec(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_ns[FL_COST_EXEC]);
}

static struct fl_value get_loader(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_ns[FL_COST_LOADER]);
}

static struct fl_value get_fault(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_ns[FL_COST_FAULT]);
}

static struct fl_value get_mapping(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_ns[FL_COST_MAPPING]);
}

static struct fl_value get_exit(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_ns[FL_COST_EXIT]);
}

static struct fl_value get_other(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_ns[FL_COST_OTHER]);
}

static struct fl_value share_of(const struct fl_subject *subject, enum fl_cost part)
{
	return fl_real_value(fl_percent_of(sums_of(subject)->cost_ns[part], cpu_ns(subject)));
}

static struct fl_value get_fork_share(struct fl_subject *subject)
{
	return share_of(subject, FL_COST_FORK);
}

static struct fl_value get_exec_share(struct fl_subject *subject)
{
	return share_of(subject, FL_COST_EXEC);
}

static struct fl_value get_loader_share(struct fl_subject *subject)
{
	return share_of(subject, FL_COST_LOADER);
}

static struct fl_value get_fault_share(struct fl_subject *subject)
{
	return share_of(subject, FL_COST_FAULT);
}

static struct fl_value get_mapping_share(struct fl_subject *subject)
{
	return share_of(subject, FL_COST_MAPPING);
}

static struct fl_value get_exit_share(struct fl_subject *subject)
{
	return share_of(subject, FL_COST_EXIT);
}

static struct fl_value get_cost_percent(struct fl_subject *subject)
{
	u64 other_ns = sums_of(subject)->cost_ns[FL_COST_OTHER];

	return fl_real_value(fl_percent_of(cpu_ns(subject) - other_ns, cpu_ns(subject)));
}

static struct fl_value get_blocked(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->cost_blocked_ns);
}

static struct fl_value get_io_wait(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->io_wait_ns);
}

static struct fl_value get_partial(struct fl_subject *subject)
{
	return fl_number_value(sums_of(subject)->partial > 0);
}

static const struct fl_field cost_fields[] = {
	{ "cpu_ns", "CPU", FL_TYPE_DURATION, get_cpu, FL_SHOWN },
	{ "cost_percent", "COST", FL_TYPE_PERCENT, get_cost_percent, FL_SHOWN },
	{ "fork_ns", "FORK", FL_TYPE_DURATION, get_fork },
	{ "exec_ns", "EXEC", FL_TYPE_DURATION, get_exec },
	{ "loader_ns", "LOADER", FL_TYPE_DURATION, get_loader },
	{ "fault_ns", "FAULTS", FL_TYPE_DURATION, get_fault },
	{ "mapping_ns", "MAPPING", FL_TYPE_DURATION, get_mapping },
	{ "exit_ns", "EXIT", FL_TYPE_DURATION, get_exit },
	{ "other_ns", "OTHER", FL_TYPE_DURATION, get_other },
	{ "fork_share", "FORK", FL_TYPE_PERCENT, get_fork_share, FL_FOR_PEOPLE | FL_SHOWN },
	{ "exec_share", "EXEC", FL_TYPE_PERCENT, get_exec_share, FL_FOR_PEOPLE | FL_SHOWN },
	{ "loader_share", "LOADER", FL_TYPE_PERCENT, get_loader_share, FL_FOR_PEOPLE | FL_SHOWN },
	{ "fault_share", "FAULTS", FL_TYPE_PERCENT, get_fault_share, FL_FOR_PEOPLE | FL_SHOWN },
	{ "mapping_share", "MAPPING", FL_TYPE_PERCENT, get_mapping_share,
	  FL_FOR_PEOPLE | FL_SHOWN },
	{ "exit_share", "EXIT", FL_TYPE_PERCENT, get_exit_share, FL_FOR_PEOPLE | FL_SHOWN },
	{ "blocked_ns", "BLOCKED", FL_TYPE_DURATION, get_blocked, FL_SHOWN_IF_ROOM | FL_SPARSE },
	{ "io_wait_ns", "OTHER I/O", FL_TYPE_DURATION, get_io_wait,
	  FL_SHOWN_IF_AMPLE_ROOM | FL_SPARSE },
	{ "partial", "PARTIAL", FL_TYPE_BOOL, get_partial },
	{},
};

const struct fl_entity fl_cost_entity = {
	.plural = "costs",
	.fields = (const struct fl_field *const[]){ fl_input_fields, fl_thread_fields,
						    fl_exe_fields, fl_scope_fields, NULL },
	.keys = (const struct fl_key *const[]){ fl_common_keys, NULL },
	.totals = (const struct fl_field *const[]){ cost_fields, NULL },
};
