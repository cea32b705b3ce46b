// SPDX-License-Identifier: GPL-2.0
/* The records of whole operations: faults that are not brief, execs, and all the others. */
#include <faultline/operations.h>

#include "dump/fault_kind.h"
#include "dump/page_events.h"

#define MAX_ERRNO 4095
/* The largest page that x86-64 has is 1 GiB. */
#define MAX_PAGE_ORDER 18

enum fl_op fl_op_of(u8 recorded_type)
{
	static const u8 types[] = {
		[FL_OPERATION_NONE] = FL_OP_OTHER,	  [FL_OPERATION_FORK] = FL_OP_FORK,
		[FL_OPERATION_EXIT] = FL_OP_EXIT,	  [FL_OPERATION_MMAP] = FL_OP_MMAP,
		[FL_OPERATION_MUNMAP] = FL_OP_MUNMAP,	  [FL_OPERATION_MREMAP] = FL_OP_MREMAP,
		[FL_OPERATION_MPROTECT] = FL_OP_MPROTECT, [FL_OPERATION_MADVISE] = FL_OP_MADVISE,
		[FL_OPERATION_BRK] = FL_OP_BRK,		  [FL_OPERATION_READ] = FL_OP_READ,
		[FL_OPERATION_LOOKUP] = FL_OP_LOOKUP,	  [FL_OPERATION_READDIR] = FL_OP_READDIR,
	};

	return recorded_type < ARRAY_SIZE(types) ? types[recorded_type] : FL_OP_OTHER;
}

/* The operation's time must have been set. */
static void set_work(struct fl_page_decoder *decoder, const struct fl_work *recorded)
{
	struct fl_op_work *work = &decoder->work;
	u64 left_ns = decoder->event.op.time.duration_ns;

	work->reclaim_ns = fl_page_span_ns(decoder, recorded->reclaim, left_ns);
	left_ns -= work->reclaim_ns;
	work->compact_ns = fl_page_span_ns(decoder, recorded->compact, left_ns);
	left_ns -= work->compact_ns;
	work->readahead_ns = fl_page_span_ns(decoder, recorded->readahead, left_ns);
	work->read_bytes = FL_MIN(recorded->read_bytes, FL_MAX_NS);
	decoder->event.op.work = decoder->no_work ? work : NULL;
}

static enum fl_mode mode_of(u32 facts)
{
	if (facts & FL_FAULT_GUP)
		return FL_MODE_GUP;
	return facts & FL_FAULT_KERNEL ? FL_MODE_KERNEL : FL_MODE_USER;
}

static u8 inside_of(u32 facts)
{
	return (facts & FL_FAULT_IN_EXEC ? FL_IN_EXEC : 0) |
	       (facts & FL_FAULT_NESTED ? FL_IN_FAULT : 0) |
	       (FL_FAULT_OPERATION(facts) ? FL_IN_CALL : 0);
}

/* Neither it nor the event is cleared whole, which gcc would do with a slow "rep stos". */
static bool read_fault_record(struct fl_cursor *cur, struct fl_rec_fault *record)
{
	const size_t short_size = offsetof(struct fl_rec_fault, blocked);
	const size_t rest_size = sizeof(*record) - short_size;

	if (!fl_cursor_copy(cur, record, short_size))
		return false;
	fl_read_growing(cur, (u8 *)record + short_size, rest_size, rest_size);
	return true;
}

static void read_fault_tail(struct fl_page_decoder *decoder, struct fl_cursor *cur, u32 facts)
{
	const bool was_mapped = (facts & (FL_FAULT_MAPPED | FL_FAULT_INVALID | FL_FAULT_OOM |
					  FL_FAULT_OPEN)) == FL_FAULT_MAPPED;
	struct fl_op_event *op = &decoder->event.op;
	struct fl_fault_tail tail = {};

	op->work = decoder->no_work;
	if (unlikely(fl_cursor_left(cur))) {
		fl_read_tail(cur, &tail);
		set_work(decoder, &tail.work);
	}
	op->fault.advice = tail.advice;
	op->fault.page_shift = decoder->no_work && was_mapped && tail.page_order <= MAX_PAGE_ORDER ?
				       FL_SMALL_PAGE_SHIFT + tail.page_order :
				       0;
}

bool fl_decode_fault(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	struct fl_op_event *op = &decoder->event.op;
	struct fl_fault_detail *fault = &op->fault;
	struct fl_rec_fault record;
	u32 facts;

	if (!read_fault_record(cur, &record))
		return false;
	facts = record.facts;
	fl_begin_fault_event(op, inside_of(facts));
	op->time = fl_page_interval(decoder, record.start, record.end ?: record.time,
				    record.blocked, record.runnable);
	op->time.open = facts & FL_FAULT_OPEN;
	fault->address = record.address;
	fault->ip = (struct fl_code){ facts & FL_FAULT_GUP ? FL_UNKNOWN : record.ip,
				      fl_page_file(decoder, record.code_file), record.code_offset };
	fault->file = fl_page_file(decoder, record.file);
	fault->offset = record.head.flags & FL_MAP_FILE ? record.offset : FL_UNKNOWN;
	fault->last_attempt_ns = fl_page_ns_within(decoder, record.last_attempt, &op->time);
	fault->retries = record.retries;
	fault->kind = fl_fault_kind(facts, record.head.flags);
	fault->mode = mode_of(facts);
	fault->access = fl_access_of(facts);
	fault->region = fl_fault_region(facts, record.head.flags);
	fault->flags = fl_fault_flags(facts, record.head.flags);
	read_fault_tail(decoder, cur, facts);
	if (facts & FL_FAULT_END_UNKNOWN)
		op->time = (struct fl_interval){ op->time.start_ns, FL_UNKNOWN, FL_UNKNOWN,
						 FL_UNKNOWN,	    FL_UNKNOWN, false };
	return true;
}

/* @names turns the numbers in the record into phases. The operation's time must have been set. */
static bool read_phases(struct fl_page_decoder *decoder, struct fl_cursor *cur, u64 start, u8 count,
			const u8 *names, size_t name_count)
{
	struct fl_op_event *op = &decoder->event.op;
	u64 end_ns = op->time.start_ns + op->time.duration_ns;
	u64 words[FL_MAX_PHASES];

	if (count > FL_MAX_PHASES || !fl_cursor_copy(cur, words, count * sizeof(*words)))
		return false;
	for (int i = count - 1; i >= 0; i--) {
		u64 ns = fl_page_ns_within(decoder, start + (words[i] >> FL_STEP_BITS), &op->time);
		u64 start_ns = i ? FL_MIN(ns, end_ns) : op->time.start_ns;
		u8 number = words[i];

		decoder->phases[i] = (struct fl_phase_span){ number < name_count ? names[number] :
										   FL_PHASE_OTHER,
							     start_ns, end_ns - start_ns };
		end_ns = start_ns;
	}
	op->phases = decoder->phases;
	op->phase_count = count;
	return true;
}

static bool read_path(struct fl_page_decoder *decoder, struct fl_cursor *cur, size_t size, bool cut)
{
	if (size > FL_PATH_MAX || !fl_cursor_copy(cur, decoder->text, size))
		return false;
	decoder->text[size] = '\0';
	if (cut)
		memcpy(decoder->text + size, "...", sizeof("..."));
	return true;
}

bool fl_decode_exec(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	static const u8 phases[] = {
		[FL_STEP_PREPARE] = FL_PHASE_PREPARE,	[FL_STEP_OPEN] = FL_PHASE_OPEN,
		[FL_STEP_ARGS] = FL_PHASE_ARGS,		[FL_STEP_HEADER] = FL_PHASE_HEADER,
		[FL_STEP_TEARDOWN] = FL_PHASE_TEARDOWN, [FL_STEP_MAP] = FL_PHASE_MAP,
		[FL_STEP_FINISH] = FL_PHASE_FINISH,
	};
	struct fl_op_event *op = &decoder->event.op;
	struct fl_rec_exec record;

	if (!fl_cursor_read(cur, &record))
		return false;
	*op = (struct fl_op_event){
		.type = FL_OP_EXEC,
		.result = record.result,
		.time = fl_page_interval(decoder, record.start, record.time, record.blocked,
					 record.runnable),
		.exec.path = record.head.flags & FL_EXEC_HAS_PATH ? decoder->text : NULL,
		.exec.interpreter = record.interpreter_size ? decoder->interpreter : NULL,
		.exec.old_tid = record.old_tid,
	};
	op->time.open = record.head.flags & FL_EXEC_OPEN;
	if (!record.step_count ||
	    !read_phases(decoder, cur, record.start, record.step_count, phases,
			 ARRAY_SIZE(phases)) ||
	    !read_path(decoder, cur, record.path_size, record.head.flags & FL_EXEC_PATH_CUT) ||
	    !fl_cursor_copy(cur, decoder->interpreter, record.interpreter_size))
		return false;
	decoder->interpreter[record.interpreter_size] = '\0';
	/* fexecve() gives a descriptor and an empty path. */
	if (!record.path_size && !record.result && !op->time.open && decoder->task.exe)
		op->exec.path = decoder->task.exe->path;
	return true;
}

static void set_mapping(struct fl_page_decoder *decoder, const struct fl_rec_operation *record)
{
	struct fl_op_event *op = &decoder->event.op;
	struct fl_mapping_detail *mapping = &op->mapping;
	const bool succeeded = !op->result && !op->time.open;
	const u64 result = record->result;

	*mapping = (struct fl_mapping_detail){
		.address = record->address,
		.length = record->length,
		.new_length = record->new_length,
		.argument = record->mode,
		.flags = record->flags,
		.file = fl_page_file(decoder, record->file),
		.offset = record->offset,
	};
	if (op->type == FL_OP_MMAP && succeeded) {
		mapping->address = result;
	} else if (op->type == FL_OP_MREMAP && succeeded) {
		mapping->new_address = result;
	} else if (op->type == FL_OP_BRK) {
		mapping->new_address = succeeded ? result : record->address;
		mapping->address = FL_MIN(record->address, mapping->new_address);
		mapping->length = FL_MAX(record->address, mapping->new_address) - mapping->address;
	}
}

static void set_detail(struct fl_page_decoder *decoder, const struct fl_rec_operation *record)
{
	struct fl_op_event *op = &decoder->event.op;

	if (op->type == FL_OP_EXIT) {
		op->result = (s32)record->result;
	} else if (op->type == FL_OP_FORK) {
		op->fork = (struct fl_fork_detail){
			.child_tid = record->result > 0 && !op->time.open ? (s32)record->result :
									    FL_NO_ID,
			.vfork = record->head.flags & FL_FORK_VFORK,
			.thread = record->head.flags & FL_FORK_THREAD,
			.resident_bytes = record->length,
		};
	} else if (BIT(op->type) & FL_MAPPING_OPS) {
		set_mapping(decoder, record);
	} else if (BIT(op->type) & FL_READ_OPS) {
		op->read = (struct fl_read_detail){
			.file = fl_page_file(decoder, record->file),
			.offset = op->type == FL_OP_READ ? record->offset : FL_UNKNOWN,
			.length = op->type == FL_OP_READ ? record->length : FL_UNKNOWN,
			.path = record->path_size ? decoder->text : NULL,
		};
	}
}

bool fl_decode_operation(struct fl_page_decoder *decoder, struct fl_cursor *cur)
{
	static const u8 phases[] = {
		[FL_OPERATION_PHASE_PREPARE] = FL_PHASE_PREPARE,
		[FL_OPERATION_PHASE_COPY_MEMORY] = FL_PHASE_COPY_MEMORY,
		[FL_OPERATION_PHASE_WAIT_FOR_CHILD] = FL_PHASE_WAIT_FOR_CHILD,
		[FL_OPERATION_PHASE_FREE_MEMORY] = FL_PHASE_FREE_MEMORY,
		[FL_OPERATION_PHASE_CLOSE_FILES] = FL_PHASE_CLOSE_FILES,
		[FL_OPERATION_PHASE_FINISH] = FL_PHASE_FINISH,
	};
	const size_t least_size = offsetof(struct fl_rec_operation, file);
	struct fl_op_event *op = &decoder->event.op;
	struct fl_cursor peek = *cur;
	struct fl_rec_operation record;

	if (!fl_cursor_copy(&peek, &record, least_size) || record.fields_size < least_size ||
	    record.fields_size > fl_cursor_left(cur))
		return false;
	fl_read_growing(cur, &record, sizeof(record), record.fields_size);
	*op = (struct fl_op_event){
		.type = fl_op_of(record.type),
		.result = record.result < 0 && record.result >= -MAX_ERRNO ? (s32)record.result : 0,
		.time = fl_page_interval(decoder, record.start, record.time, record.blocked,
					 record.runnable),
	};
	op->time.open = record.head.flags & FL_OPERATION_OPEN;
	set_work(decoder, &record.work);
	set_detail(decoder, &record);
	return read_phases(decoder, cur, record.start, record.phase_count, phases,
			   ARRAY_SIZE(phases)) &&
	       read_path(decoder, cur, record.path_size, record.head.flags & FL_OPERATION_PATH_CUT);
}
