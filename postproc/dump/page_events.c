// SPDX-License-Identifier: GPL-2.0
#include "dump/page_events.h"

#include "base/context.h"
#include "dump/fault_kind.h"

_Static_assert((int)FL_STEP_COUNT == FL_EXEC_PHASE_COUNT && (int)FL_STEP_MAP == FL_PHASE_MAP,
	       "a step's number is its phase's");
_Static_assert((int)FL_CONTEXT_FAULT == FL_IN_FAULT && (int)FL_CONTEXT_EXEC == FL_IN_EXEC,
	       "the context flags are those of enum fl_inside");

#define CONTEXT_FLAGS (FL_CONTEXT_FAULT | FL_CONTEXT_EXEC)

static u64 ns_at(const struct fl_page_decoder *decoder, u64 ticks)
{
	return fl_ticks_to_ns(&decoder->context->clock, ticks);
}

static inline u64 ns_within(const struct fl_page_decoder *decoder, u64 ticks,
			    const struct fl_interval *time)
{
	u64 ns = FL_MAX(ns_at(decoder, ticks), time->start_ns);

	return FL_MIN(ns, time->start_ns + time->duration_ns);
}

/* Whatever rounding or another CPU's clock has done, the parts are made to add up. */
static FL_ALWAYS_INLINE struct fl_interval interval(const struct fl_page_decoder *decoder,
						    u64 start, u64 end, u64 blocked, u64 runnable)
{
	u64 zero = decoder->context->clock.start;
	u64 end_ns = FL_MIN(ns_at(decoder, end), decoder->event.time_ns);
	struct fl_interval time = { .start_ns = FL_MIN(ns_at(decoder, start), end_ns) };

	time.duration_ns = end_ns - time.start_ns;
	time.blocked_ns = FL_MIN(ns_at(decoder, zero + blocked), time.duration_ns);
	time.runnable_ns = FL_MIN(ns_at(decoder, zero + runnable),
				  time.duration_ns - time.blocked_ns);
	time.cpu_ns = time.duration_ns - time.blocked_ns - time.runnable_ns;
	return time;
}

static enum fl_mode mode_of(u32 facts)
{
	if (facts & FL_FAULT_GUP)
		return FL_MODE_GUP;
	return facts & FL_FAULT_KERNEL ? FL_MODE_KERNEL : FL_MODE_USER;
}

/* Neither it nor the event is cleared whole, which gcc would do with a slow "rep stos". */
static bool read_fault_record(struct fl_cursor *cur, struct fl_rec_fault *record)
{
	const size_t short_size = offsetof(struct fl_rec_fault, blocked);
	u8 *rest = (u8 *)record + short_size;

	if (!fl_cursor_copy(cur, record, short_size))
		return false;
	memset(rest, 0, sizeof(*record) - short_size);
	if (fl_cursor_left(cur))
		fl_cursor_copy(cur, rest,
			       FL_MIN(fl_cursor_left(cur), sizeof(*record) - short_size));
	return true;
}

static bool read_fault(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_op_event *fault = &decoder->event.op;
	struct fl_rec_fault record;
	u32 facts;

	if (!read_fault_record(cur, &record))
		return false;
	facts = record.facts;
	*fault = (struct fl_op_event){};
	fault->fault.flags = facts & FL_FAULT_MAPPED ? FL_WAS_HANDLED : 0;
	fault->time = interval(decoder, record.start, record.end ?: record.time, record.blocked,
			       record.runnable);
	fault->fault.address = record.address;
	fault->fault.ip = (struct fl_code){ facts & FL_FAULT_GUP ? FL_UNKNOWN : record.ip,
					    fl_page_file(decoder, record.code_file),
					    record.code_offset };
	fault->fault.file = fl_page_file(decoder, record.file);
	fault->fault.offset = record.head.flags & FL_MAP_FILE ? record.offset : FL_UNKNOWN;
	fault->fault.retries = record.retries;
	fault->fault.kind = fl_fault_kind(facts, record.head.flags);
	fault->fault.mode = mode_of(facts);
	fault->fault.access = fl_access_of(facts);
	fault->fault.region = fl_fault_region(facts, record.head.flags);
	fault->inside = (facts & FL_FAULT_IN_EXEC ? FL_IN_EXEC : 0) |
			(facts & FL_FAULT_NESTED ? FL_IN_FAULT : 0);
	fault->fault.last_attempt_ns = ns_within(decoder, record.last_attempt, &fault->time);
	fault->time.open = facts & FL_FAULT_OPEN;
	if (facts & FL_FAULT_END_UNKNOWN)
		fault->time = (struct fl_interval){ fault->time.start_ns, FL_UNKNOWN, FL_UNKNOWN,
						    FL_UNKNOWN,		  FL_UNKNOWN, false };
	return true;
}

static struct fl_frame kernel_frame(const struct fl_page_decoder *decoder, s32 address)
{
	return decoder->context->kernel_frame(decoder->context, (u64)(s64)address);
}

/* The call may be a function's last instruction, so the byte before its return is looked up. */
static struct fl_frame caller_frame(const struct fl_page_decoder *decoder, s32 address)
{
	struct fl_frame frame = kernel_frame(decoder, (s32)((u32)address - 1));

	if (frame.offset == FL_UNKNOWN)
		return kernel_frame(decoder, address);
	return (struct fl_frame){ frame.function, frame.address + 1, frame.offset + 1 };
}

static bool is_entry_stub(const char *name)
{
	return name[0] == 'a' && !strncmp(name, "asm_", strlen("asm_"));
}

/*
 * A wait's stack was taken in our own probe, and the direct hook puts its wrapper above
 * handle_mm_fault(). Neither is the kernel's. A sample that lands in our code does show it.
 */
static bool read_stack(struct fl_page_decoder *decoder, struct fl_cursor *cur, u16 depth,
		       struct fl_stack *stack)
{
	const bool wanted = decoder->context->types & BIT(decoder->event.type);
	const bool is_wait = decoder->event.type == FL_EVENT_WAIT;
	static const char *scheduler, *handler, *own_module;
	const char *callee = NULL;

	if (depth > FL_MAX_STACK || fl_cursor_left(cur) < depth * sizeof(s32))
		return false;
	if (!scheduler) {
		scheduler = fl_intern(FL_GLOBAL, "__schedule");
		handler = fl_intern(FL_GLOBAL, "handle_mm_fault");
		own_module = fl_intern(FL_GLOBAL, "faultline");
	}
	*stack = (struct fl_stack){ decoder->frames, 0 };
	for (u16 i = 0; wanted && i < depth; i++) {
		struct fl_frame frame;
		s32 address = 0;

		fl_cursor_read(cur, &address);
		/* Above an entry stub is the interrupted instruction, not a return address. */
		if (callee ? is_entry_stub(callee) : !is_wait)
			frame = kernel_frame(decoder, address);
		else
			frame = caller_frame(decoder, address);
		if (is_wait && frame.function->name == scheduler)
			stack->depth = 0;
		if (callee == handler && frame.function->module == own_module)
			continue;
		callee = frame.function->name;
		decoder->frames[stack->depth++] = frame;
	}
	return true;
}

static bool read_wait(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_wait_event *wait = &decoder->event.wait;
	struct fl_rec_wait record;
	bool has_waker;

	if (!fl_cursor_read(cur, &record))
		return false;
	has_waker = record.waker_tid >= 0;
	*wait = (struct fl_wait_event){
		.time = interval(decoder, record.start, record.time, 0, 0),
		.preempted = record.head.flags & FL_WAIT_PREEMPTED,
		.iowait = record.head.flags & FL_WAIT_IO,
		.woken_by_interrupt = record.head.flags & FL_WAIT_WOKEN_BY_IRQ,
		.inside = record.head.flags & CONTEXT_FLAGS,
		.cause = record.cause <= FL_CAUSE_RECLAIM ? (enum fl_wait_cause)record.cause :
							    FL_CAUSE_NONE,
		.waker_pid = has_waker ? record.waker_pid : FL_NO_ID,
		.waker_tid = has_waker ? record.waker_tid : FL_NO_ID,
		.waker_comm = has_waker ?
				      fl_intern_field(FL_GLOBAL, record.waker_comm, FL_COMM_SIZE) :
				      NULL,
	};
	wait->time.open = record.head.flags & FL_WAIT_OPEN;
	wait->time.cpu_ns = 0;
	wait->time.blocked_ns = ns_within(decoder, record.woken, &wait->time) - wait->time.start_ns;
	wait->time.runnable_ns = wait->time.duration_ns - wait->time.blocked_ns;
	return read_stack(decoder, cur, record.depth, &wait->stack);
}

static bool read_sample(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_sample record;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->event.sample = (struct fl_sample_event){
		.weight = 1,
		.inside = record.head.flags & CONTEXT_FLAGS,
		.user = record.head.flags & FL_SAMPLE_USER,
		.idle = record.head.flags & FL_SAMPLE_IDLE,
	};
	return read_stack(decoder, cur, record.depth, &decoder->event.sample.stack);
}

static bool read_phases(struct fl_page_decoder *decoder, const struct fl_rec_exec *record,
			struct fl_cursor *cur)
{
	const struct fl_interval *time = &decoder->event.op.time;
	u64 end_ns = time->start_ns + time->duration_ns;
	u64 steps[FL_MAX_PHASES];

	if (!record->step_count || record->step_count > FL_MAX_PHASES ||
	    !fl_cursor_copy(cur, steps, record->step_count * sizeof(*steps)))
		return false;
	for (int i = record->step_count - 1; i >= 0; i--) {
		u64 ns = ns_within(decoder, record->start + (steps[i] >> FL_STEP_BITS), time);
		u64 start_ns = i ? FL_MIN(ns, end_ns) : time->start_ns;
		u8 step = steps[i];

		if (step >= FL_STEP_COUNT)
			return false;
		decoder->phases[i] = (struct fl_phase_span){ step, start_ns, end_ns - start_ns };
		end_ns = start_ns;
	}
	return true;
}

static bool read_exec(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_op_event *exec = &decoder->event.op;
	struct fl_rec_exec record;

	if (!fl_cursor_read(cur, &record))
		return false;
	*exec = (struct fl_op_event){
		.time = interval(decoder, record.start, record.time, record.blocked,
				 record.runnable),
		.type = FL_OP_EXEC,
		.exec.path = record.head.flags & FL_EXEC_HAS_PATH ? decoder->path : NULL,
		.exec.interpreter = record.interpreter_size ? decoder->interpreter : NULL,
		.result = record.result,
		.exec.old_tid = record.old_tid,
		.phases = decoder->phases,
		.phase_count = record.step_count,
	};
	exec->time.open = record.head.flags & FL_EXEC_OPEN;
	if (!read_phases(decoder, &record, cur) || record.path_size > FL_PATH_MAX ||
	    !fl_cursor_copy(cur, decoder->path, record.path_size) ||
	    !fl_cursor_copy(cur, decoder->interpreter, record.interpreter_size))
		return false;
	decoder->path[record.path_size] = '\0';
	decoder->interpreter[record.interpreter_size] = '\0';
	if (record.head.flags & FL_EXEC_PATH_CUT)
		memcpy(decoder->path + record.path_size, "...", sizeof("..."));
	/* fexecve() gives a descriptor and an empty path. */
	if (!record.path_size && !record.result && !exec->time.open && decoder->task.exe)
		exec->exec.path = decoder->task.exe->path;
	return true;
}

static bool read_attempt(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_span record;
	struct fl_interval time;

	if (!fl_cursor_read(cur, &record))
		return false;
	time = interval(decoder, record.start, record.time, 0, 0);
	decoder->event.attempt = (struct fl_attempt_event){
		.start_ns = time.start_ns,
		.duration_ns = time.duration_ns,
		.major = record.head.flags & FL_ATTEMPT_MAJOR,
		.vma_lock = record.head.flags & FL_ATTEMPT_VMA_LOCK,
	};
	return true;
}

static bool read_call(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	const bool is_exit = decoder->event.type == FL_EVENT_CALL_EXIT;
	struct fl_rec_span record;

	if (!fl_cursor_copy(cur, &record, is_exit ? sizeof(record) : sizeof(struct fl_rec_instant)))
		return false;
	decoder->event.call = (struct fl_call_event){
		.function = kernel_frame(decoder, record.function).function,
		.start_ns = ns_at(decoder,
				  is_exit ? FL_MIN(record.start, record.time) : record.time),
	};
	return true;
}

static bool read_exit(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_instant record;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->event.exit = (struct fl_exit_event){ record.value,
						      record.head.flags & FL_EXIT_LAST };
	return true;
}

static bool read_fork(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_fork record;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->event.fork = (struct fl_fork_event){ record.pid, record.tid, record.birth };
	return true;
}

static bool read_rename(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_rename record;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->event.rename = (struct fl_rename_event){
		record.pid, record.tid, fl_intern_field(FL_GLOBAL, record.comm, sizeof(record.comm))
	};
	return true;
}

enum fl_status fl_decode_event(struct fl_page_decoder *decoder, u8 type, struct fl_cursor *record)
{
	static const struct {
		enum fl_event_type event;
		bool (*read)(struct fl_page_decoder *decoder, struct fl_cursor *cur);
	} types[] = {
		[FL_REC_FAULT] = { FL_EVENT_FAULT, read_fault },
		[FL_REC_ATTEMPT] = { FL_EVENT_ATTEMPT, read_attempt },
		[FL_REC_WAIT] = { FL_EVENT_WAIT, read_wait },
		[FL_REC_EXEC_BEGIN] = { FL_EVENT_EXEC_BEGIN, NULL },
		[FL_REC_EXEC] = { FL_EVENT_EXEC, read_exec },
		[FL_REC_FORK] = { FL_EVENT_FORK, read_fork },
		[FL_REC_EXIT] = { FL_EVENT_EXIT, read_exit },
		[FL_REC_RENAME] = { FL_EVENT_RENAME, read_rename },
		[FL_REC_SAMPLE] = { FL_EVENT_SAMPLE, read_sample },
		[FL_REC_CALL_ENTER] = { FL_EVENT_CALL_ENTER, read_call },
		[FL_REC_CALL_EXIT] = { FL_EVENT_CALL_EXIT, read_call },
	};

	if (!type || type >= ARRAY_SIZE(types))
		return FL_END;
	decoder->event.type = types[type].event;
	return !types[type].read || types[type].read(decoder, record) ? FL_OK : FL_E_CORRUPT;
}
