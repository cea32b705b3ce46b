// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/budget.h"

#include "analysis/latency/coverage.h"
#include "base/text.h"
#include "model/callers.h"
#include "model/run.h"

#define OFFENDER_KEYS "caller,caller_line,why,file"

static void init_offenders(struct fl_offenders *offenders)
{
	fl_groups_init(&offenders->exact, &fl_fault_entity, OFFENDER_KEYS);
	fl_groups_init(&offenders->estimated, &fl_fault_entity, OFFENDER_KEYS);
}

static void deinit_offenders(struct fl_offenders *offenders)
{
	fl_groups_deinit(&offenders->exact);
	fl_groups_deinit(&offenders->estimated);
}

static void add_offender(struct fl_offenders *offenders, const struct fl_operation *fault)
{
	struct fl_operation alone = *fault;

	alone.charged_stack = NULL;
	fl_groups_add_op(&offenders->exact, &alone);
	fl_groups_add_op(&offenders->estimated, fault);
	if (fl_exact_caller(fault))
		offenders->with_callers++;
	else
		offenders->without_callers++;
}

static void spend(u64 spent[FL_LIMIT_COUNT], u64 ns)
{
	spent[FL_LIMIT_FAULTS]++;
	if (ns == FL_UNKNOWN)
		return;
	spent[FL_LIMIT_DURATION] = FL_MAX(spent[FL_LIMIT_DURATION], ns);
	spent[FL_LIMIT_TOTAL] = fl_add_saturating(spent[FL_LIMIT_TOTAL], ns);
}

/*
 * The model would drop a fault whose why is unknown, and go by an estimate of its caller. So those
 * two parts of the filter are applied here, where such a fault can count as one that may pass.
 */
static void take_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_budget *budget = container_of(sink, struct fl_budget, sink);
	const struct fl_filter *filter = budget->filter;
	const struct fl_location *caller = filter->caller ? fl_exact_caller(fault) : NULL;
	const struct fl_interval *time = &fault->event->time;
	bool without_caller = filter->caller && !caller;
	bool without_why = filter->whys && !fault->why;

	if ((caller && !fl_filter_caller(filter, caller)) ||
	    (fault->why && !fl_filter_why(filter, fault->why)))
		return;
	spend(budget->at_most, time->duration_ns);
	budget->without_caller += without_caller;
	budget->without_why += without_why;
	budget->without_end += time->open || time->duration_ns == FL_UNKNOWN;
	if (without_caller || without_why)
		return;
	spend(budget->spent, time->duration_ns);
	add_offender(&budget->all, fault);
	if (time->duration_ns != FL_UNKNOWN &&
	    time->duration_ns > budget->limits[FL_LIMIT_DURATION])
		add_offender(&budget->slow, fault);
}

void fl_budget_init(struct fl_budget *budget, const u64 limits[FL_LIMIT_COUNT],
		    const struct fl_filter *filter)
{
	*budget = (struct fl_budget){
		.sink = { .operation = take_fault,
			  .ops = BIT(FL_OP_FAULT),
			  .charge_stacks = true,
			  .find_causes = true },
		.filter = filter,
	};
	memcpy(budget->limits, limits, sizeof(budget->limits));
	init_offenders(&budget->all);
	init_offenders(&budget->slow);
}

/* Which of the things that a filter names a recording has, whether or not they faulted. */
struct census {
	struct fl_sink sink;
	const struct fl_filter *filter;
	bool *has_pid; /* by the filter's pids */
	bool has_comm;
	bool has_cgroup;
	bool has_task; /* one that passes all of those three */
	bool has_section;
	bool has_unfinished_fault; /* one that --min-duration leaves out, and might not have */
	struct fl_task last;
};

static void count_task(struct census *census, const struct fl_task *task)
{
	const struct fl_filter *filter = census->filter;

	for (size_t i = 0; i < filter->pid_count; i++)
		census->has_pid[i] |= task->pid == filter->pids[i] || task->tid == filter->pids[i];
	census->has_comm |= fl_filter_task(&(struct fl_filter){ .comm = filter->comm }, task);
	census->has_cgroup |= fl_filter_cgroup(filter, task->cgroup);
	census->has_task |= fl_filter_task(filter, task);
}

static void take_event(struct fl_sink *sink, const struct fl_event *event)
{
	struct census *census = container_of(sink, struct census, sink);
	const struct fl_task *task = event->task;

	if (task->tid == FL_NO_ID)
		return;
	if (task->tid != census->last.tid || task->comm != census->last.comm ||
	    task->cgroup != census->last.cgroup)
		count_task(census, task);
	census->last = *task;
	if (event->type == FL_EVENT_MARK)
		census->has_section |= fl_filter_section(census->filter, event->mark.name);
	if (event->type == FL_EVENT_FAULT && census->filter->min_duration_ns &&
	    (event->op.time.open || event->op.time.duration_ns == FL_UNKNOWN))
		census->has_unfinished_fault |= fl_filter_task(census->filter, task);
}

/* A name that matches nothing is most likely mistyped, and must not make a gate pass for ever. */
static enum fl_status check_names(const struct census *census, const char *input,
				  struct fl_error *err)
{
	const struct fl_filter *filter = census->filter;
	const enum fl_status absent = FL_E_UNSUPPORTED;

	if (filter->during && !census->has_section)
		return fl_fail(
			err, absent,
			"%s has no section named '%s'; 'faultline report' lists those that it has",
			input, filter->during);
	if (filter->comm && !census->has_comm)
		return fl_fail(err, absent, "%s has no task named '%s'", input, filter->comm);
	if (filter->cgroup && !census->has_cgroup)
		return fl_fail(err, absent, "%s has no task in the cgroup '%s'", input,
			       filter->cgroup);
	for (size_t i = 0; i < filter->pid_count; i++)
		if (!census->has_pid[i])
			return fl_fail(err, absent, "%s has no process or thread %d", input,
				       filter->pids[i]);
	if (!census->has_task)
		return fl_fail(err, absent, "%s has no task that passes the filters", input);
	if (census->has_unfinished_fault)
		return fl_fail(err, absent,
			       "%s has a fault with no end, which may have reached --min-duration",
			       input);
	return FL_OK;
}

static enum fl_status check_whole(const struct fl_recording *recording,
				  const struct fl_filter *filter, struct fl_error *err)
{
	struct fl_gaps gaps;

	fl_find_gaps(&gaps, recording);
	for (const struct fl_gap *gap = gaps.items; gap < gaps.items + gaps.count; gap++)
		if (gap->effect != FL_GAP_IN_NAMES || filter->file || filter->cgroup)
			return fl_fail(err, FL_E_UNSUPPORTED, "%s is incomplete: %s",
				       recording->name, gap->message.text);
	if (filter->from_ns && filter->from_ns >= recording->duration_ns)
		return fl_fail(err, FL_E_UNSUPPORTED, "%s ends at %s, before --from",
			       recording->name, fl_format_duration(recording->duration_ns).text);
	return FL_OK;
}

enum fl_status fl_budget_read(struct fl_budget *budget, struct fl_reader *reader,
			      struct fl_error *err)
{
	struct census census = { .sink.event = take_event,
				 .filter = budget->filter,
				 .last.tid = FL_NO_ID };
	struct fl_filter certain_parts = *budget->filter;
	enum fl_status status;

	certain_parts.caller = NULL;
	certain_parts.whys = 0;
	census.has_pid = fl_calloc(budget->filter->pid_count, sizeof(*census.has_pid));
	status = fl_model_run(reader, &certain_parts, &budget->sink, err);
	status = status ?: fl_model_run(reader, NULL, &census.sink, err);
	if (!status && !*budget->doubt.text &&
	    !check_whole(&reader->recording, budget->filter, &budget->doubt))
		check_names(&census, reader->recording.name, &budget->doubt);
	free(census.has_pid);
	return status;
}

enum fl_status fl_budget_check_evidence(const struct fl_budget *budget, struct fl_error *err)
{
	bool limits_time = budget->limits[FL_LIMIT_DURATION] != FL_UNKNOWN ||
			   budget->limits[FL_LIMIT_TOTAL] != FL_UNKNOWN;
	bool may_be_over = false;

	if (*budget->doubt.text)
		return fl_fail(err, FL_E_UNSUPPORTED, "%s", budget->doubt.text);
	if (limits_time && budget->without_end)
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s of the faults had not ended, so their time is not known",
			       fl_format_count(budget->without_end).text);
	for (int limit = 0; limit < FL_LIMIT_COUNT; limit++)
		may_be_over |= budget->at_most[limit] > budget->limits[limit];
	if (may_be_over && budget->without_caller)
		return fl_fail(
			err, FL_E_UNSUPPORTED,
			"the caller is not known for %s of the faults; 'record --stacks all' "
			"takes every fault's stack",
			fl_format_count(budget->without_caller).text);
	if (may_be_over)
		return fl_fail(err, FL_E_UNSUPPORTED, "why is not known for %s of the faults",
			       fl_format_count(budget->without_why).text);
	return FL_OK;
}

void fl_budget_deinit(struct fl_budget *budget)
{
	deinit_offenders(&budget->all);
	deinit_offenders(&budget->slow);
}
