// SPDX-License-Identifier: GPL-2.0
/* The records that lie inside and between operations. */
#include "dump/page_events.h"

#include <faultline/operations.h>

#include "dump/syscalls.h"

static u8 inside_of(u8 context_flags, u8 operation)
{
	return (context_flags & FL_CONTEXT_FAULT ? FL_IN_FAULT : 0) |
	       (context_flags & FL_CONTEXT_EXEC ? FL_IN_EXEC : 0) | (operation ? FL_IN_CALL : 0);
}

static bool read_stack(struct fl_cursor *cur, u16 depth, struct fl_raw_stack *stack)
{
	*stack = (struct fl_raw_stack){ fl_cursor_take(cur, depth * sizeof(s32)), depth };
	return depth <= FL_MAX_STACK && stack->frames;
}

static const char *waker_call(const struct fl_page_decoder *decoder,
			      const struct fl_wait_tail *tail)
{
	if (tail->waker_operation)
		return fl_op_name(fl_op_of(tail->waker_operation));
	if (tail->waker_context & FL_CONTEXT_EXEC)
		return fl_op_name(FL_OP_EXEC);
	if (tail->waker_depth && tail->waker_syscall >= 0)
		return fl_syscall_name(decoder->context->recording->context, tail->waker_syscall);
	return tail->waker_context & FL_CONTEXT_FAULT ? fl_op_name(FL_OP_FAULT) : NULL;
}

static bool read_wait_tail(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_wait_event *wait = &decoder->event.wait;
	struct fl_wait_tail tail;

	decoder->waker_stack = (struct fl_raw_stack){};
	/* An odd number of frames is padded. */
	fl_cursor_take(cur, decoder->kernel_stack.depth % 2 * sizeof(s32));
	if (!fl_cursor_peek(cur, &tail) || tail.size < sizeof(tail))
		return true;
	wait->inside |= inside_of(0, tail.operation);
	wait->waker_call = waker_call(decoder, &tail);
	return fl_cursor_take(cur, tail.size) &&
	       read_stack(cur, tail.waker_depth, &decoder->waker_stack);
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
		.time = fl_page_interval(decoder, record.start, record.time, 0, 0),
		.preempted = record.head.flags & FL_WAIT_PREEMPTED,
		.iowait = record.head.flags & FL_WAIT_IO,
		.woken_by_interrupt = record.head.flags & FL_WAIT_WOKEN_BY_IRQ,
		.inside = inside_of(record.head.flags, 0),
		.cause = record.cause <= FL_CAUSE_RECLAIM ? record.cause : FL_CAUSE_NONE,
		.waker_pid = has_waker ? record.waker_pid : FL_NO_ID,
		.waker_tid = has_waker ? record.waker_tid : FL_NO_ID,
		.waker_comm = has_waker ? fl_page_name(decoder, record.waker_comm, FL_COMM_SIZE) :
					  NULL,
	};
	wait->time.open = record.head.flags & FL_WAIT_OPEN;
	wait->time.cpu_ns = 0;
	wait->time.blocked_ns = fl_page_ns_within(decoder, record.woken, &wait->time) -
				wait->time.start_ns;
	wait->time.runnable_ns = wait->time.duration_ns - wait->time.blocked_ns;
	return read_stack(cur, record.depth, &decoder->kernel_stack) &&
	       read_wait_tail(decoder, cur);
}

static bool read_sample(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_sample record;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->event.sample = (struct fl_sample_event){
		.weight = 1,
		.inside = inside_of(record.head.flags, record.reserved),
		.user = record.head.flags & FL_SAMPLE_USER,
		.idle = record.head.flags & FL_SAMPLE_IDLE,
	};
	return read_stack(cur, record.depth, &decoder->kernel_stack);
}

static bool read_attempt(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	const u8 known_retries = FL_RETRY_READ | FL_RETRY_PAGE_LOCK | FL_RETRY_UFFD |
				 FL_RETRY_MMAP_LOCK;
	struct fl_rec_span record;
	struct fl_interval time;

	if (!fl_cursor_read(cur, &record))
		return false;
	time = fl_page_interval(decoder, record.start, record.time, 0, 0);
	decoder->event.attempt = (struct fl_attempt_event){
		.start_ns = time.start_ns,
		.duration_ns = time.duration_ns,
		.major = record.head.flags & FL_ATTEMPT_MAJOR,
		.vma_lock = record.head.flags & FL_ATTEMPT_VMA_LOCK,
		.retry = record.head.flags & known_retries,
	};
	return true;
}

static bool read_call(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	const bool is_exit = decoder->event.type == FL_EVENT_CALL_EXIT;
	struct fl_rec_span record;

	if (!fl_cursor_copy(cur, &record, is_exit ? sizeof(record) : sizeof(struct fl_rec_instant)))
		return false;
	decoder->function = (u64)(s64)record.function;
	decoder->event.call = (struct fl_call_event){
		.start_ns = fl_page_ns(decoder,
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
	decoder->event.fork = (struct fl_fork_event){
		.pid = record.pid,
		.tid = record.tid,
		.birth = record.birth,
		.shares_memory = record.head.flags & FL_FORK_SHARES_MEMORY,
		.untraced = record.head.flags & FL_FORK_UNTRACED,
	};
	return true;
}

static bool read_rename(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_rename record;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->event.rename = (struct fl_rename_event){
		record.pid, record.tid, fl_page_name(decoder, record.comm, sizeof(record.comm))
	};
	return true;
}

/* Move past a structure that has @size bytes in this record, which may be more than we know. */
static bool skip_fields(struct fl_cursor *cur, size_t known_size, size_t size)
{
	return size >= known_size && fl_cursor_take(cur, size);
}

static bool read_program(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_program_event *program = &decoder->event.program;
	struct fl_rec_program record;
	const char *arguments;
	size_t size;

	if (!fl_cursor_peek(cur, &record) || !skip_fields(cur, sizeof(record), record.fields_size))
		return false;
	arguments = fl_cursor_take(cur, record.arguments_size);
	if (!arguments)
		return false;
	size = FL_MIN(record.arguments_size, FL_PATH_MAX);
	*program = (struct fl_program_event){
		.cpu_before_ns = FL_MIN(record.cpu_time_ns, FL_MAX_NS),
		.argv = record.head.flags & FL_PROGRAM_HAS_ARGUMENTS ? decoder->text : NULL,
		.argv_cut = (record.head.flags & FL_PROGRAM_ARGUMENTS_CUT) ||
			    size < record.arguments_size,
		.has_loader = record.head.flags & FL_PROGRAM_HAS_LOADER,
	};
	memcpy(decoder->text, arguments, size);
	if (size && arguments[size - 1])
		decoder->text[size++] = '\0';
	program->argv_size = program->argv ? size : 0;
	return true;
}

static enum fl_reading reading_of(u32 moment)
{
	switch (moment) {
	case FL_MOMENT_FIRST_SEEN:
		return FL_READING_FIRST;
	case FL_MOMENT_ENTRY:
		return FL_READING_ENTRY;
	case FL_MOMENT_AFTER_ENTRY:
		return FL_READING_AFTER_ENTRY;
	case FL_MOMENT_EXIT:
	case FL_MOMENT_LEFT:
	case FL_MOMENT_SNAPSHOT:
		return FL_READING_LAST;
	default:
		return FL_READING_OTHER;
	}
}

static bool read_cpu_time(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_cpu_time record;

	if (!fl_cursor_read(cur, &record))
		return false;
	decoder->event.cpu_time = (struct fl_cpu_time_event){
		.reading = reading_of(record.moment),
		.taken_ns = decoder->event.time_ns,
		.total_ns = FL_MIN(record.cpu_time_ns, FL_MAX_NS),
		.io_wait_ns = fl_page_span_ns(decoder, record.io_wait, FL_MAX_NS),
	};
	return true;
}

static bool read_fill(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_cache_fill record;

	if (!fl_cursor_read(cur, &record) || record.offset > FL_MAX_FILE_SIZE ||
	    record.length > FL_MAX_FILE_SIZE - record.offset)
		return false;
	decoder->event.fill = (struct fl_fill_event){
		.file = fl_page_file(decoder, record.file),
		.offset = record.offset,
		.length = record.length,
		.in_fault = record.head.flags & FL_FILL_IN_FAULT,
		.refault = record.head.flags & FL_FILL_REFAULT,
	};
	return true;
}

static bool read_mark(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_rec_mark record;
	const char *name;

	if (!fl_cursor_peek(cur, &record) || !skip_fields(cur, sizeof(record), record.fields_size))
		return false;
	name = fl_cursor_take(cur, record.name_size);
	if (name)
		decoder->event.mark.name = fl_page_name(decoder, name, record.name_size);
	return name;
}

enum fl_status fl_decode_event(struct fl_page_decoder *decoder, u8 type, struct fl_cursor *record)
{
	static const struct {
		enum fl_event_type event;
		bool (*read)(struct fl_page_decoder *decoder, struct fl_cursor *cur);
	} types[] = {
		[FL_REC_FAULT] = { FL_EVENT_FAULT, fl_decode_fault },
		[FL_REC_ATTEMPT] = { FL_EVENT_ATTEMPT, read_attempt },
		[FL_REC_WAIT] = { FL_EVENT_WAIT, read_wait },
		[FL_REC_EXEC_BEGIN] = { FL_EVENT_EXEC_BEGIN, NULL },
		[FL_REC_EXEC] = { FL_EVENT_EXEC, fl_decode_exec },
		[FL_REC_FORK] = { FL_EVENT_FORK, read_fork },
		[FL_REC_EXIT] = { FL_EVENT_EXIT, read_exit },
		[FL_REC_RENAME] = { FL_EVENT_RENAME, read_rename },
		[FL_REC_SAMPLE] = { FL_EVENT_SAMPLE, read_sample },
		[FL_REC_CALL_ENTER] = { FL_EVENT_CALL_ENTER, read_call },
		[FL_REC_CALL_EXIT] = { FL_EVENT_CALL_EXIT, read_call },
		[FL_REC_OPERATION] = { FL_EVENT_OP, fl_decode_operation },
		[FL_REC_PROGRAM] = { FL_EVENT_PROGRAM, read_program },
		[FL_REC_CPU_TIME] = { FL_EVENT_CPU_TIME, read_cpu_time },
		[FL_REC_CACHE_FILL] = { FL_EVENT_FILL, read_fill },
		[FL_REC_MARK] = { FL_EVENT_MARK, read_mark },
	};

	if (!type || type >= ARRAY_SIZE(types))
		return FL_END;
	decoder->event.type = types[type].event;
	return !types[type].read || types[type].read(decoder, record) ? FL_OK : FL_E_CORRUPT;
}
