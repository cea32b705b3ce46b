// SPDX-License-Identifier: GPL-2.0
/* Finding the user stack that was taken for a record. */
#include <faultline/operations.h>

#include "dump/user_records.h"
#include "dump/user_stacks.h"

static bool read_at(struct fl_cursor record, size_t offset, void *out, size_t size)
{
	return fl_cursor_take(&record, offset) && fl_cursor_copy(&record, out, size);
}

#define READ_FIELD(record, type, field, out) \
	read_at(record, offsetof(struct fl_rec_##type, field), out, sizeof(*(out)))

/* False for a record that never has a stack. */
static bool read_key(struct fl_cursor record, u64 full_time, struct fl_stack_subject_key *key)
{
	struct fl_rec_brief brief;

	if ((*record.next & FL_REC_BRIEF) && fl_cursor_read(&record, &brief)) {
		key->subject = FL_SUBJECT_FAULT;
		key->start = fl_brief_end(&brief, full_time) -
			     (brief.word >> FL_BRIEF_DURATION_SHIFT);
		return true;
	}
	switch (*record.next) {
	case FL_REC_FAULT:
		key->subject = FL_SUBJECT_FAULT;
		return READ_FIELD(record, fault, start, &key->start);
	case FL_REC_OPERATION:
		key->subject = FL_SUBJECT_OPERATION;
		return READ_FIELD(record, operation, start, &key->start);
	case FL_REC_EXEC:
		/* The stack is taken at the start, and an exec can change the thread's id. */
		key->subject = FL_SUBJECT_EXEC;
		return READ_FIELD(record, exec, start, &key->start) &&
		       READ_FIELD(record, exec, old_tid, &key->tid);
	case FL_REC_WAIT:
		key->subject = FL_SUBJECT_WAIT;
		return READ_FIELD(record, wait, start, &key->start);
	case FL_REC_SAMPLE:
		key->subject = FL_SUBJECT_SAMPLE;
		return READ_FIELD(record, sample, time, &key->start);
	default:
		return false;
	}
}

static int compare_keys(const void *left, const void *right)
{
	const struct fl_stack_subject_key *a = left, *b = right;

	return FL_COMPARE(a->start, b->start)	  ?:
		       FL_COMPARE(a->tid, b->tid) ?:
						    FL_COMPARE(a->subject, b->subject);
}

const struct fl_taken_stack *fl_user_stacks_taken(struct fl_user_stacks *stacks, s32 tid,
						  struct fl_cursor record, u64 full_time)
{
	struct fl_stack_subject_key key = { .tid = tid };

	if (!stacks->taken.count || !read_key(record, full_time, &key))
		return NULL;
	if (stacks->taken_sorted != stacks->taken.count)
		fl_vec_sort(&stacks->taken, compare_keys);
	stacks->taken_sorted = stacks->taken.count;
	return bsearch(&key, stacks->taken.items, stacks->taken.count, sizeof(*stacks->taken.items),
		       compare_keys);
}

void fl_attach_user_stack(struct fl_user_stacks *stacks, struct fl_rec_stack_id id,
			  struct fl_cursor record, u64 full_time, struct fl_event *event)
{
	const struct fl_taken_stack *taken = fl_user_stacks_taken(stacks, event->task->tid, record,
								  full_time);
	const struct fl_user_stack *stack = fl_user_stacks_get(stacks, taken ? taken->id : id.id);
	u8 reason = taken ? taken->key.reason : id.head.flags;

	if (!stack)
		return;
	switch (*record.next & FL_REC_BRIEF ? FL_REC_FAULT : *record.next) {
	case FL_REC_FAULT:
	case FL_REC_OPERATION:
	case FL_REC_EXEC:
		event->op.user_stack = stack;
		event->op.sampled = reason == FL_TAKEN_SAMPLED;
		break;
	case FL_REC_WAIT:
		event->wait.user_stack = stack;
		break;
	case FL_REC_SAMPLE:
		event->sample.user_stack = stack;
		break;
	}
}
