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

static size_t frames_size(const struct fl_wait *wait)
{
	return wait->event->stack.depth * sizeof(struct fl_frame);
}

static size_t waits_size(const struct fl_wait *waits, u32 count)
{
	size_t size = 0;

	for (u32 i = 0; i < count; i++)
		size += room(sizeof(*waits)) + room(sizeof(struct fl_task)) +
			room(sizeof(struct fl_wait_event)) + room(frames_size(&waits[i]));
	return size;
}

static struct fl_wait *put_waits(struct block *block, const struct fl_wait *waits, u32 count)
{
	struct fl_wait *copies = put(block, waits, count * sizeof(*waits));

	for (u32 i = 0; i < count; i++) {
		struct fl_wait_event *event = put_one(block, waits[i].event);

		event->stack.frames = put(block, event->stack.frames, frames_size(&waits[i]));
		copies[i].event = event;
		copies[i].origin.task = put_one(block, waits[i].origin.task);
		copies[i].fault = NULL;
	}
	return copies;
}

struct fl_wait *fl_wait_copy(const struct fl_wait *wait)
{
	size_t fault_size = wait->fault ? sizeof(*wait->fault) : 0;
	struct block block = { fl_malloc(waits_size(wait, 1) + room(fault_size)) };
	struct fl_wait *copy = put_waits(&block, wait, 1);

	copy->fault = put(&block, wait->fault, fault_size);
	return copy;
}

struct fl_fault *fl_fault_copy(const struct fl_fault *fault)
{
	size_t attempts_size = fault->attempt_count * sizeof(*fault->attempts);
	size_t size = room(sizeof(*fault)) + room(sizeof(*fault->event)) +
		      room(sizeof(struct fl_task)) + room(attempts_size) +
		      waits_size(fault->waits, fault->wait_count);
	struct block block = { fl_malloc(size) };
	struct fl_fault *copy = put_one(&block, fault);

	copy->event = put_one(&block, fault->event);
	copy->origin.task = put_one(&block, fault->origin.task);
	copy->attempts = put(&block, fault->attempts, attempts_size);
	copy->waits = put_waits(&block, fault->waits, fault->wait_count);
	return copy;
}

struct fl_exec *fl_exec_copy(const struct fl_exec *exec)
{
	size_t phases_size = exec->event->phase_count * sizeof(struct fl_phase_span);
	size_t path_size = string_size(exec->event->path);
	size_t interpreter_size = string_size(exec->event->interpreter);
	size_t size = room(sizeof(*exec)) + room(sizeof(*exec->event)) +
		      room(sizeof(struct fl_task)) + room(phases_size) + room(path_size) +
		      room(interpreter_size) + waits_size(exec->waits, exec->wait_count);
	struct block block = { fl_malloc(size) };
	struct fl_exec *copy = put_one(&block, exec);
	struct fl_exec_event *event = put_one(&block, exec->event);

	event->phases = put(&block, event->phases, phases_size);
	event->path = put(&block, event->path, path_size);
	event->interpreter = put(&block, event->interpreter, interpreter_size);
	copy->event = event;
	copy->origin.task = put_one(&block, exec->origin.task);
	copy->waits = put_waits(&block, exec->waits, exec->wait_count);
	return copy;
}
