// SPDX-License-Identifier: GPL-2.0
#include "output/table/event_table.h"

#include "analysis/latency/labels.h"
#include "model/reason.h"

static void add_flag(struct fl_buf *out, bool set, const char *name)
{
	if (set)
		fl_buf_printf(out, " %s", name);
}

static void add_name(struct fl_buf *out, const char *key, const char *name)
{
	if (name)
		fl_buf_printf(out, " %s=%s", key, name);
}

static void add_hex(struct fl_buf *out, const char *key, u64 value)
{
	if (value != FL_UNKNOWN)
		fl_buf_printf(out, " %s=0x%llx", key, value);
}

static void add_frame(struct fl_buf *out, const char *key, const struct fl_frame *frame)
{
	add_name(out, key, frame->function ? frame->function->name : NULL);
	if (frame->function && frame->offset != FL_UNKNOWN)
		fl_buf_printf(out, "+0x%llx", frame->offset);
}

static void add_stack(struct fl_buf *out, const struct fl_stack *stack)
{
	for (u32 i = 0; i < stack->depth; i++)
		fl_buf_printf(out, "%s%s", i ? ";" : " stack=", stack->frames[i].function->name);
}

static void describe_fault(struct fl_buf *out, const struct fl_op_event *fault)
{
	add_name(out, "kind", fl_kind_name(fault->fault.kind));
	add_name(out, "mode", fl_mode_name(fault->fault.mode));
	add_name(out, "access", fl_access_name(fault->fault.access));
	add_hex(out, "address", fault->fault.address);
	add_hex(out, "ip", fault->fault.ip.address);
	if (fault->fault.retries)
		fl_buf_printf(out, " retries=%u", fault->fault.retries);
	add_name(out, "inside", fl_inside_name(fault->inside));
	add_flag(out, fault->time.open, "open");
	add_hex(out, "offset", fault->fault.offset);
	add_name(out, "file", fl_place_label(fault));
}

static void describe_wait(struct fl_buf *out, const struct fl_wait_event *wait)
{
	add_name(out, "reason", fl_wait_reason(FL_GLOBAL, wait));
	add_name(out, "inside", fl_inside_name(wait->inside));
	add_flag(out, wait->time.open, "open");
	add_flag(out, wait->iowait, "iowait");
	if (!wait->preempted)
		add_name(out, "waker", fl_waker_label(wait));
	if (wait->waker_tid != FL_NO_ID)
		fl_buf_printf(out, " waker_tid=%d", wait->waker_tid);
	add_stack(out, &wait->stack);
}

static void describe_exec(struct fl_buf *out, const struct fl_op_event *exec)
{
	add_name(out, "result", fl_format_result(exec->result, exec->time.open).text);
	for (u32 i = 0; i < exec->phase_count; i++)
		fl_buf_printf(out, "%s%s:%llu",
			      i ? "," : " phases=", fl_phase_name(exec->phases[i].phase),
			      exec->phases[i].duration_ns);
	add_name(out, "interpreter", exec->exec.interpreter);
	add_name(out, "path", exec->exec.path);
}

static void describe_sample(struct fl_buf *out, const struct fl_sample_event *sample)
{
	fl_buf_printf(out, " weight=%llu", sample->weight);
	add_name(out, "inside", fl_inside_name(sample->inside));
	add_flag(out, sample->user, "user");
	add_flag(out, sample->idle, "idle");
	add_stack(out, &sample->stack);
}

static void describe_branch(struct fl_buf *out, const struct fl_branch_event *branch)
{
	static const char *const kinds[] = {
		[FL_BRANCH_CALL] = "call",	     [FL_BRANCH_RETURN] = "return",
		[FL_BRANCH_JUMP] = "jump",	     [FL_BRANCH_INT] = "int",
		[FL_BRANCH_SYSCALL] = "syscall",     [FL_BRANCH_SYSRET] = "sysret",
		[FL_BRANCH_INTERRUPT] = "interrupt", [FL_BRANCH_IRET] = "iret",
		[FL_BRANCH_ASYNC] = "async",	     [FL_BRANCH_TX_ABORT] = "tx-abort",
		[FL_BRANCH_VMENTRY] = "vmentry",     [FL_BRANCH_VMEXIT] = "vmexit",
	};

	add_name(out, "kind", branch->kind < ARRAY_SIZE(kinds) ? kinds[branch->kind] : NULL);
	add_flag(out, branch->flags & FL_TRACE_START, "trace-start");
	add_flag(out, branch->flags & FL_TRACE_END, "trace-end");
	add_flag(out, branch->flags & FL_IN_TX, "in-tx");
	add_hex(out, "from_ip", branch->from.address);
	add_hex(out, "to_ip", branch->to.address);
	add_frame(out, "from", &branch->from);
	add_frame(out, "to", &branch->to);
}

/* Each field is appended with a space before it. Returns the event's duration, if it has one. */
static u64 describe(struct fl_buf *out, const struct fl_event *event)
{
	switch (event->type) {
	case FL_EVENT_FAULT:
		describe_fault(out, &event->op);
		return event->op.time.duration_ns;
	case FL_EVENT_ATTEMPT:
		add_flag(out, event->attempt.major, "major");
		add_flag(out, event->attempt.vma_lock, "vma-lock");
		return event->attempt.duration_ns;
	case FL_EVENT_WAIT:
		describe_wait(out, &event->wait);
		return event->wait.time.duration_ns;
	case FL_EVENT_EXEC:
		describe_exec(out, &event->op);
		return event->op.time.duration_ns;
	case FL_EVENT_FORK:
		fl_buf_printf(out, " child_pid=%d child_tid=%d", event->fork.pid, event->fork.tid);
		break;
	case FL_EVENT_EXIT:
		fl_buf_printf(out, " status=0x%x", event->exit.status);
		add_flag(out, event->exit.last, "last");
		break;
	case FL_EVENT_RENAME:
		fl_buf_printf(out, " tid=%d", event->rename.tid);
		add_name(out, "comm", event->rename.comm);
		break;
	case FL_EVENT_SAMPLE:
		describe_sample(out, &event->sample);
		break;
	case FL_EVENT_CALL_ENTER:
	case FL_EVENT_CALL_EXIT:
		add_name(out, "function", event->call.function->name);
		if (event->type == FL_EVENT_CALL_EXIT && event->call.start_ns <= event->time_ns)
			return event->time_ns - event->call.start_ns;
		break;
	case FL_EVENT_BRANCH:
		describe_branch(out, &event->branch);
		break;
	case FL_EVENT_GAP:
		add_name(out, "message", event->gap.message);
		break;
	case FL_EVENT_LOST:
		fl_buf_printf(out, " count=%llu", event->lost.count);
		break;
	default:
		break;
	}
	return FL_UNKNOWN;
}

void fl_event_rows_begin(struct fl_rows *rows, const struct fl_destination *to)
{
	const struct fl_column columns[] = {
		{ "host", to->show_hosts ? "HOST" : NULL, 0 },
		{ "time_ns", "TIME", 0 },
		{ "cpu", "CPU", 0 },
		{ "pid", "PID", 0 },
		{ "tid", "TID", 0 },
		{ "comm", "COMM", 0 },
		{ "type", "TYPE", 0 },
		{ "duration_ns", "DURATION", 0 },
		{ "detail", "DETAIL", 0 },
		{},
	};

	fl_rows_add_columns(rows, columns);
	fl_rows_begin(rows, to);
}

void fl_event_row(struct fl_rows *rows, const struct fl_event *event)
{
	struct fl_table *table = rows->table;
	struct fl_buf detail = {};
	u64 duration_ns = describe(&detail, event);

	fl_table_text(table, event->recording->host);
	fl_table_time(table, event->time_ns);
	fl_table_id(table, event->cpu);
	fl_table_id(table, event->task->pid);
	fl_table_id(table, event->task->tid);
	fl_table_text(table, event->task->comm);
	fl_table_text(table, fl_event_type_name(event->type));
	fl_table_duration(table, duration_ns);
	fl_table_text(table, detail.size ? fl_buf_string(&detail) + 1 : "");
	fl_rows_end_row(rows);
	fl_buf_deinit(&detail);
}
