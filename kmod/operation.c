// SPDX-License-Identifier: GPL-2.0
#include "code_map.h"
#include "exec.h"
#include "fault.h"
#include "fills.h"
#include "operation.h"
#include "user_stack.h"
#include "writer.h"

#define FIELDS_UP_TO(field) offsetof(struct fl_rec_operation, field)

static bool replaces_memory(u8 type)
{
	return type == FL_OPERATION_EXEC || type == FL_OPERATION_EXIT;
}

struct fl_operation *fl_operation_prepare(struct fl_slot *slot, u8 type)
{
	struct fl_operation *operation = &slot->operation;

	if (unlikely(fl_in_fault(slot)))
		fl_faults_abandon(slot, fl_now());
	/* Its return was missed, or it never returns. */
	if (unlikely(operation->start)) {
		fl_count_missed(1);
		fl_operation_reset(operation);
	}
	/* Pairs with fl_slot_copy(). */
	smp_wmb();
	operation->type = type;
	operation->flags = 0;
	operation->phase_count = 0;
	operation->path_size = 0;
	operation->interpreter_size = 0;
	operation->drops_pages = false;
	operation->spent = (struct fl_spent){};
	return operation;
}

u64 fl_operation_start(struct fl_slot *slot, bool phased)
{
	struct fl_operation *operation = &slot->operation;
	struct fl_stack_choice choice;
	u64 now = fl_now();

	operation->phases[0] = 0;
	operation->phase_count = phased;
	/* At the end there will be no stack left to take. */
	if (replaces_memory(operation->type) &&
	    fl_stack_choose_at_start(&choice, slot,
				     operation->type == FL_OPERATION_EXEC ? FL_SUBJECT_EXEC :
									    FL_SUBJECT_OPERATION,
				     now))
		fl_user_stack_write(slot, &choice, now);
	/* Pairs with fl_slot_copy(). */
	smp_store_release(&operation->start, now);
	return now;
}

void fl_operation_enter_phase(struct fl_operation *operation, u8 phase)
{
	if (phase == fl_operation_phase(operation) || operation->phase_count == FL_MAX_PHASES)
		return;
	operation->phases[operation->phase_count] = (fl_now() - operation->start) << FL_STEP_BITS |
						    phase;
	/* Pairs with fl_slot_copy(). */
	smp_store_release(&operation->phase_count, operation->phase_count + 1);
}

void fl_fork_made_child(struct fl_slot *slot, s32 tid, u8 flags)
{
	struct fl_operation *operation = &slot->operation;

	operation->call.result = tid;
	operation->flags = flags;
	if (flags & FL_FORK_VFORK)
		fl_operation_enter_phase(operation, FL_OPERATION_PHASE_WAIT_FOR_CHILD);
}

static __always_inline u16 fields_size(const struct fl_operation *operation)
{
	const struct fl_call_details *call = &operation->call;
	const struct fl_spent *spent = &operation->spent;

	if (unlikely(fl_work_any(&spent->work)))
		return sizeof(struct fl_rec_operation);
	if (unlikely(call->new_length | spent->blocked | spent->runnable))
		return FIELDS_UP_TO(work);
	return call->file | call->offset | operation->path_size ? FIELDS_UP_TO(new_length) :
								  FIELDS_UP_TO(file);
}

static __always_inline size_t call_size(const struct fl_operation *operation, u16 fields)
{
	return fields + operation->phase_count * sizeof(u64) + operation->path_size;
}

static __always_inline void fill_call(struct fl_rec_operation *record,
				      const struct fl_operation *operation, u16 fields, s64 result)
{
	const struct fl_call_details *call = &operation->call;
	u64 *phases = (void *)record + fields;
	int i;

	record->type = operation->type;
	record->phase_count = operation->phase_count;
	record->fields_size = fields;
	record->start = operation->start;
	record->result = result;
	record->address = call->address;
	record->length = call->length;
	record->mode = call->mode;
	record->flags = call->flags;
	if (fields > FIELDS_UP_TO(file)) {
		record->file = call->file;
		record->path_size = operation->path_size;
		record->offset = call->offset;
	}
	if (fields > FIELDS_UP_TO(new_length)) {
		record->new_length = call->new_length;
		record->blocked = operation->spent.blocked;
		record->runnable = operation->spent.runnable;
	}
	if (fields > FIELDS_UP_TO(work))
		record->work = operation->spent.work;
	for (i = 0; i < operation->phase_count; i++)
		phases[i] = operation->phases[i];
	if (operation->path_size)
		memcpy(phases + operation->phase_count, operation->path, operation->path_size);
}

u8 fl_operation_record_type(const struct fl_operation *operation)
{
	return operation->type == FL_OPERATION_EXEC ? FL_REC_EXEC : FL_REC_OPERATION;
}

size_t fl_operation_size(const struct fl_operation *operation)
{
	if (operation->type == FL_OPERATION_EXEC)
		return fl_exec_size(operation, operation->path_size);
	return call_size(operation, fields_size(operation));
}

void fl_operation_fill(void *record, const struct fl_operation *operation, s64 result)
{
	if (operation->type == FL_OPERATION_EXEC)
		fl_exec_fill(record, operation, operation->path, operation->path_size, result);
	else
		fill_call(record, operation, fields_size(operation), result);
}

static __always_inline void write_call(struct fl_slot *slot, s64 result, u64 now)
{
	const struct fl_operation *operation = &slot->operation;
	u16 fields = fields_size(operation);
	struct fl_rec_operation *record;
	struct fl_stack_choice choice;

	if (unlikely(operation->drops_pages &&
		     fl_stack_choose_for(&choice, slot, FL_SUBJECT_OPERATION, operation->start,
					 FL_TAKEN_DROPS_PAGES)) ||
	    unlikely(operation->type != FL_OPERATION_EXIT &&
		     fl_stack_choose_at_end(&choice, slot, FL_SUBJECT_OPERATION, operation->start,
					    now, operation->spent.blocked)))
		fl_user_stack_write(slot, &choice, now);
	record = fl_write_begin(slot, FL_REC_OPERATION, operation->flags,
				call_size(operation, fields), now);
	if (record) {
		fill_call(record, operation, fields, result);
		fl_write_end();
	}
}

void fl_operation_end(struct fl_slot *slot, s64 result, u64 now)
{
	struct fl_operation *operation = &slot->operation;
	bool is_exec = operation->type == FL_OPERATION_EXEC;

	if (unlikely(fl_in_fault(slot)))
		fl_faults_abandon(slot, now);
	fl_fills_flush(slot, now);
	if (is_exec)
		fl_exec_write(slot, result, now);
	else
		write_call(slot, result, now);
	fl_trigger_check(fl_trigger_cause_of(operation), slot, operation->start, now);
	fl_operation_reset(operation);
}

bool fl_operation_begin(u8 type, const struct fl_call_details *call, bool drops_pages)
{
	struct fl_operation *operation;
	struct fl_slot *slot;

	/* Outside the interval, since it can take longer than the call. */
	fl_code_map_prepare(drops_pages || fl_wants(FL_RECORD_ALL_STACKS));
	local_irq_disable();
	slot = fl_current_slot();
	if (slot) {
		operation = fl_operation_prepare(slot, type);
		operation->call = *call;
		operation->drops_pages = drops_pages;
		if (type == FL_OPERATION_FORK)
			operation->flags = fl_fork_flags(call->flags);
		fl_operation_start(slot, type == FL_OPERATION_FORK || type == FL_OPERATION_EXIT);
	}
	local_irq_enable();
	/* An exit's stack has just been taken, and its mappings are about to go. */
	if (type == FL_OPERATION_EXIT)
		fl_code_map_prepare(false);
	return slot;
}

void fl_operation_return(u8 type, s64 result)
{
	struct fl_slot *slot;

	local_irq_disable();
	slot = fl_current_slot();
	if (slot && fl_in_operation(slot, type))
		fl_operation_end(slot, result, fl_now());
	local_irq_enable();
	fl_code_map_prepare(false);
}
