// SPDX-License-Identifier: GPL-2.0
#include "model/copy.h"

#include "base/alloc.h"

/* Hands out the parts of an allocation whose size was added up beforehand with room(). */
struct block {
	char *next;
};

static size_t room(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

static void *put(struct block *block, const void *bytes, size_t size)
{
	void *copy = block->next;

	if (!size)
		return NULL;
	block->next += room(size);
	return memcpy(copy, bytes, size);
}

#define put_one(block, item) put(block, item, sizeof(*(item)))

static size_t string_size(const char *text)
{
	return text ? strlen(text) + 1 : 0;
}

static size_t frames_size(const struct fl_stack *stack)
{
	return stack->depth * sizeof(*stack->frames);
}

/* Something that an operation's event points at. */
struct part {
	void *pointer; /* the address of the event's field */
	size_t size;
};

#define MAX_PARTS 5

static void list_parts(struct fl_op_event *event, struct part parts[MAX_PARTS])
{
	memset(parts, 0, MAX_PARTS * sizeof(*parts));
	parts[0] = (struct part){ &event->phases, event->phase_count * sizeof(*event->phases) };
	parts[4] = (struct part){ &event->work, event->work ? sizeof(*event->work) : 0 };
	if (event->type == FL_OP_EXEC) {
		parts[1] = (struct part){ &event->exec.path, string_size(event->exec.path) };
		parts[2] = (struct part){ &event->exec.interpreter,
					  string_size(event->exec.interpreter) };
		parts[3] = (struct part){ &event->exec.argv, event->exec.argv_size };
	} else if (BIT(event->type) & FL_READ_OPS) {
		parts[1] = (struct part){ &event->read.path, string_size(event->read.path) };
	}
}

static size_t event_size(const struct fl_op_event *event)
{
	size_t size = room(sizeof(*event));
	struct part parts[MAX_PARTS];

	if (!event)
		return 0;
	list_parts((struct fl_op_event *)event, parts);
	for (int i = 0; i < MAX_PARTS; i++)
		size += room(parts[i].size);
	return size;
}

static struct fl_op_event *put_event(struct block *block, const struct fl_op_event *event)
{
	struct part parts[MAX_PARTS];
	struct fl_op_event *copy;

	if (!event)
		return NULL;
	copy = put_one(block, event);
	list_parts(copy, parts);
	for (int i = 0; i < MAX_PARTS; i++) {
		const void *bytes;

		if (!parts[i].size)
			continue;
		memcpy(&bytes, parts[i].pointer, sizeof(bytes));
		bytes = put(block, bytes, parts[i].size);
		memcpy(parts[i].pointer, &bytes, sizeof(bytes));
	}
	return copy;
}

static size_t waits_size(const struct fl_wait *waits, u32 count)
{
	size_t size = 0;

	for (u32 i = 0; i < count; i++)
		size += room(sizeof(*waits)) + room(sizeof(struct fl_task)) +
			room(sizeof(struct fl_wait_event)) +
			room(frames_size(&waits[i].event->stack)) +
			room(frames_size(&waits[i].event->waker_stack));
	return size;
}

static struct fl_wait *put_waits(struct block *block, const struct fl_wait *waits, u32 count)
{
	struct fl_wait *copies = put(block, waits, count * sizeof(*waits));

	for (u32 i = 0; i < count; i++) {
		struct fl_wait_event *event = put_one(block, waits[i].event);

		event->stack.frames = put(block, event->stack.frames, frames_size(&event->stack));
		event->waker_stack.frames = put(block, event->waker_stack.frames,
						frames_size(&event->waker_stack));
		copies[i].event = event;
		copies[i].origin.task = put_one(block, waits[i].origin.task);
		copies[i].op = NULL;
	}
	return copies;
}

struct fl_wait *fl_wait_copy(const struct fl_wait *wait)
{
	struct block block = { fl_malloc(waits_size(wait, 1) + event_size(wait->op)) };
	struct fl_wait *copy = put_waits(&block, wait, 1);

	copy->op = put_event(&block, wait->op);
	return copy;
}

struct fl_operation *fl_operation_copy(const struct fl_operation *op)
{
	size_t attempts_size = op->attempt_count * sizeof(*op->attempts);
	size_t drop_size = op->drop ? sizeof(*op->drop) : 0;
	size_t size = room(sizeof(*op)) + event_size(op->event) + room(sizeof(struct fl_task)) +
		      room(attempts_size) + room(drop_size) + waits_size(op->waits, op->wait_count);
	struct block block = { fl_malloc(size) };
	struct fl_operation *copy = put_one(&block, op);

	copy->event = put_event(&block, op->event);
	copy->origin.task = put_one(&block, op->origin.task);
	copy->attempts = put(&block, op->attempts, attempts_size);
	copy->drop = put(&block, op->drop, drop_size);
	copy->waits = put_waits(&block, op->waits, op->wait_count);
	return copy;
}
