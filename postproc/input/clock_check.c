// SPDX-License-Identifier: GPL-2.0
#include "input/clock_check.h"

#include "base/context.h"
#include "base/text.h"

#define MAX_LEADS (1U << 16)
#define MAX_REMEMBERED (1U << 18)
/* An exception that long before a fault is some other one at the same instruction. */
#define MAX_LEAD_NS 1000000

static void remember(struct fl_clock_check *check, struct fl_map *map, s32 tid, u64 key, u64 ns)
{
	u64 *time = fl_map_get(map, tid, key);

	if (!time) {
		time = fl_arena_alloc(&check->times, sizeof(*time));
		fl_map_put(map, tid, key, time);
	}
	*time = ns;
}

static void forget(struct fl_clock_check *check)
{
	fl_map_deinit(&check->exceptions);
	fl_map_deinit(&check->traced_since);
	fl_arena_deinit(&check->times);
}

static void note_branch(struct fl_clock_check *check, const struct fl_event *event)
{
	const struct fl_branch_event *branch = &event->branch;
	s32 tid = event->task->tid;

	if (check->exceptions.count + check->traced_since.count > MAX_REMEMBERED)
		forget(check);
	check->last_task = event->task;
	if (!fl_map_get(&check->traced_since, tid, 0))
		remember(check, &check->traced_since, tid, 0, event->time_ns);
	if (branch->kind == FL_BRANCH_INTERRUPT || branch->kind == FL_BRANCH_ASYNC)
		remember(check, &check->exceptions, tid, branch->from.address, event->time_ns);
}

static void note_fault(struct fl_clock_check *check, const struct fl_event *event, bool trace_ended)
{
	const struct fl_op_event *fault = &event->op;
	const u64 *since = fl_map_get(&check->traced_since, event->task->tid, 0);
	u64 start_ns = fault->time.start_ns, *exception;
	s64 lead;

	if (fault->fault.mode != FL_MODE_USER || !since || start_ns < *since ||
	    !fl_demand_meets(check->demand, start_ns, start_ns))
		return;
	exception = fl_map_get(&check->exceptions, event->task->tid, fault->fault.ip.address);
	lead = exception && *exception != FL_UNKNOWN ? (s64)(start_ns - *exception) : INT64_MAX;
	if (lead > MAX_LEAD_NS) {
		check->faults += !trace_ended || start_ns <= check->last_branch_ns;
		return;
	}
	*exception = FL_UNKNOWN;
	check->faults++;
	if (check->matched++ < MAX_LEADS)
		*fl_vec_push(&check->leads) = lead;
}

void fl_clock_check_note(struct fl_clock_check *check, const struct fl_event *event,
			 bool trace_ended)
{
	if (event->type == FL_EVENT_BRANCH)
		note_branch(check, event);
	else if (event->type == FL_EVENT_FAULT)
		note_fault(check, event, trace_ended);
}

static int by_value(const void *a, const void *b)
{
	return FL_COMPARE(*(const s64 *)a, *(const s64 *)b);
}

static void add_lead(struct fl_buf *note, const char *before, s64 ns)
{
	fl_buf_printf(note, "%s%s%s", before, ns < 0 ? "-" : "",
		      fl_format_duration(ns < 0 ? -(u64)ns : (u64)ns).text);
}

static void describe(struct fl_clock_check *check, struct fl_buf *note)
{
	const s64 *leads = check->leads.items;
	size_t count = check->leads.count;

	if (!check->faults) {
		fl_buf_add_string(note, "no fault from user mode lies in what was decoded, "
					"so their agreement is not known");
		return;
	}
	fl_buf_printf(note, "PT shows the exception behind %s of %s faults",
		      fl_format_count(check->matched).text, fl_format_count(check->faults).text);
	if (!count)
		return;
	add_lead(note, ", a median ", leads[count / 2]);
	add_lead(note, " before the fault's start (", leads[0]);
	add_lead(note, " to ", leads[count - 1]);
	fl_buf_add_string(note, ")");
}

void fl_clock_check_report(struct fl_clock_check *check, struct fl_recording *recording,
			   struct fl_counter_list *counters)
{
	struct fl_buf note = {};
	u64 backwards = 0;

	fl_vec_sort(&check->leads, by_value);
	fl_vec_for_each(lead, &check->leads)
		backwards += *lead < 0;
	describe(check, &note);
	recording->clock_note = fl_intern(recording->context, fl_buf_string(&note));
	fl_buf_deinit(&note);
	if (2 * backwards > check->leads.count || 2 * check->matched < check->faults)
		fl_warn(recording->context,
			"%s: the clocks may disagree, or the trace has gaps: %s", recording->name,
			recording->clock_note);
	else
		fl_notice(recording->context, "%s: clocks merged on the TSC: %s", recording->name,
			  recording->clock_note);

	*fl_vec_push(counters) = (struct fl_counter){ "clock_faults_checked", check->faults };
	*fl_vec_push(counters) = (struct fl_counter){ "clock_faults_matched", check->matched };
	*fl_vec_push(counters) = (struct fl_counter){ "clock_faults_backwards", backwards };
	if (check->leads.count && check->leads.items[check->leads.count / 2] >= 0)
		*fl_vec_push(counters) = (struct fl_counter){
			"clock_median_lead_ns", check->leads.items[check->leads.count / 2]
		};
}

void fl_clock_check_deinit(struct fl_clock_check *check)
{
	forget(check);
	fl_vec_deinit(&check->leads);
	*check = (struct fl_clock_check){};
}
