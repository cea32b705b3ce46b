// SPDX-License-Identifier: GPL-2.0
#include "event/reader.h"

#include <stdio.h>

#include "base/cursor.h"

#define MAX_DAMAGE_WARNINGS 5

struct fl_location fl_locate_unknown(struct fl_context *context, const struct fl_code *code)
{
	bool kernel = code->address != FL_UNKNOWN && (s64)code->address < 0;
	const char *module = code->file ? code->file->path :
			     kernel	? fl_intern(context, "kernel") :
					  NULL;
	u32 flags = FL_FUNCTION_UNKNOWN | (kernel ? FL_FUNCTION_KERNEL : 0);
	char name[32] = "[unknown]";

	if (code->address != FL_UNKNOWN)
		snprintf(name, sizeof(name), "0x%llx", code->file ? code->offset : code->address);
	return (struct fl_location){
		.frame = { fl_function_get(context, fl_intern(context, name), module, flags),
			   code->address, FL_UNKNOWN },
	};
}

struct fl_location fl_locate(struct fl_recording *recording, const struct fl_code *code)
{
	if (!recording->locate || code->address == FL_UNKNOWN)
		return fl_locate_unknown(recording->context, code);
	return recording->locate(recording, code);
}

/* For an input that knows nothing of inlining or of runtimes. */
static const struct fl_named_stack *name_each_frame(struct fl_recording *recording,
						    const struct fl_user_stack *stack)
{
	struct fl_arena *storage = &recording->context->storage;
	struct fl_location *frames = fl_arena_alloc(storage, stack->depth * sizeof(*frames));
	const struct fl_named_stack named = { frames, stack->depth, stack->cut };

	for (u32 i = 0; i < stack->depth; i++)
		frames[i] = fl_locate(recording, &stack->frames[i]);
	return fl_arena_copy(storage, &named, sizeof(named));
}

const struct fl_named_stack *fl_name_stack(struct fl_recording *recording,
					   const struct fl_user_stack *stack)
{
	if (!stack)
		return NULL;
	/* The names are a cache: everyone else may only read the stack. */
	if (!stack->names)
		((struct fl_user_stack *)stack)->names =
			(recording->name_stack ?: name_each_frame)(recording, stack);
	return stack->names;
}

const char *fl_recording_setting(const struct fl_recording *recording, const char *name)
{
	struct fl_cursor cur = fl_cursor_over(recording->settings, recording->settings_size, NULL,
					      0);
	size_t size = strlen(name);

	for (const char *note; (note = fl_cursor_string(&cur));)
		if (!strncmp(note, name, size) && note[size] == '=')
			return note + size + 1;
	return NULL;
}

void fl_note_damage(struct fl_recording *recording, const struct fl_error *what)
{
	if (!recording->damage++)
		recording->first_damage = *what;
	if (recording->damage <= MAX_DAMAGE_WARNINGS)
		fl_warn(recording->context, "%s", what->text);
	else if (recording->damage == MAX_DAMAGE_WARNINGS + 1)
		fl_warn(recording->context, "%s: more damage follows; `faultline check` counts it",
			recording->name);
}

bool fl_demand_meets(const struct fl_demand *demand, u64 from_ns, u64 until_ns)
{
	size_t low = 0, high = demand->window_count;

	if (!demand->windows)
		return true;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (demand->windows[middle].until_ns < from_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low < demand->window_count && demand->windows[low].from_ns <= until_ns;
}
