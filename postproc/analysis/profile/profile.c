// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/profile.h"

#include <stdio.h>

#include "analysis/profile/frame_names.h"
#include "analysis/latency/labels.h"
#include "base/context.h"
#include "model/reason.h"

/* Faulting instructions whose names are remembered. Past it, the cache starts again. */
#define MAX_CODES (1 << 18)

const char *const fl_profile_names[] = { "cpu", "waits", "faults", "calls", NULL };

static struct fl_profile *profile_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_profile, sink);
}

static u32 child(struct fl_profile *profile, u32 parent, const struct fl_function *function)
{
	return fl_calltree_child(&profile->tree, parent, function, FL_UNKNOWN);
}

static const struct fl_function *note(const char *text)
{
	return fl_label_frame(fl_intern(FL_GLOBAL, text), FL_NAMES_NOTE);
}

static u32 host_node(struct fl_profile *profile, const struct fl_origin *origin)
{
	const struct fl_recording *recording = origin->recording;

	if (profile->options.split != FL_SPLIT_HOST)
		return FL_ROOT;
	return child(profile, FL_ROOT,
		     fl_label_frame(recording->host ?: recording->name, FL_NAMES_HOST));
}

static const char *name_with_ids(const char *name, const struct fl_task *task, bool with_tid)
{
	char pid[16] = "?";
	char tid[16] = "";
	const char *interned;
	char *text;

	if (task->pid != FL_NO_ID)
		snprintf(pid, sizeof(pid), "%d", task->pid);
	if (with_tid && task->tid != FL_NO_ID)
		snprintf(tid, sizeof(tid), "/%d", task->tid);
	text = fl_asprintf("%s-%s%s", name, pid, tid);
	interned = fl_intern(FL_GLOBAL, text);
	free(text);
	return interned;
}

/* @name is interned: the task's name, or with @is_path its program's path. */
static const struct fl_function *process_frame(struct fl_profile *profile,
					       const struct fl_task *task, const char *name,
					       bool is_path)
{
	bool by_tid = profile->options.split == FL_SPLIT_TID;
	bool by_pid = by_tid || profile->options.split == FL_SPLIT_PID;
	u64 ids = (u64)(by_pid ? task->pid : 0) << 32 | (u32)(by_tid ? task->tid : 0);
	/* Bit 63 is set in no address of ours. */
	u64 key = (uintptr_t)name | (u64)is_path << 63;
	const struct fl_function *label = fl_map_get(&profile->process_frames, key, ids);

	if (label)
		return label;
	name = is_path ? fl_intern(FL_GLOBAL, basename(name)) : name;
	label = fl_label_frame(by_pid ? name_with_ids(name, task, by_tid) : name, FL_NAMES_PROCESS);
	fl_map_put(&profile->process_frames, key, ids, (void *)label);
	return label;
}

static u32 add_frames(struct fl_profile *profile, u32 id, const struct fl_stack *stack)
{
	const struct fl_frame *frame = stack->frames + stack->depth;

	if (profile->options.culprit)
		return child(profile, id, stack->frames[0].function);
	if (!profile->options.offsets) {
		while (frame > stack->frames)
			id = child(profile, id, (--frame)->function);
		return id;
	}
	while (frame > stack->frames) {
		frame--;
		id = fl_calltree_child(&profile->tree, id, frame->function,
				       fl_is_nameless(frame->function) ? frame->address :
									 frame->offset);
	}
	return id;
}

static u32 stack_node(struct fl_profile *profile, const struct fl_origin *origin,
		      const struct fl_stack *stack, bool user)
{
	const struct fl_task *task = origin->task;
	bool with_process = task->comm && !profile->options.no_process;
	u32 id = host_node(profile, origin);

	if (with_process)
		id = child(profile, id, process_frame(profile, task, task->comm, false));
	if (stack->depth)
		return add_frames(profile, id, stack);
	if (user)
		return child(profile, id, note("[user mode]"));
	return with_process ? id : child(profile, id, fl_no_stack());
}

static void weigh(struct fl_profile *profile, u32 id, u64 weight, u64 time_ns)
{
	u64 *slice;
	u32 slot;

	fl_calltree_add(&profile->tree, id, weight, 1);
	if (!profile->options.slots)
		return;
	slot = fl_slot_of(profile->options.slots, time_ns);
	slice = fl_map_get(&profile->slices, id, slot);
	if (!slice) {
		slice = fl_arena_alloc(&profile->storage, sizeof(*slice));
		fl_map_put(&profile->slices, id, slot, slice);
	}
	*slice = fl_add_saturating(*slice, weight);
}

static u64 known(u64 ns)
{
	return ns == FL_UNKNOWN ? 0 : ns;
}

static void on_sample(struct fl_sink *sink, const struct fl_sample *sample)
{
	struct fl_profile *profile = profile_of(sink);
	const struct fl_sample_event *event = sample->event;
	u64 weight = event->weight;

	for (u32 i = sample->origin.recording->sample_decimals; i < profile->unit.decimals; i++)
		if (__builtin_mul_overflow(weight, 10, &weight))
			weight = ~0ULL;
	weigh(profile, stack_node(profile, &sample->origin, &event->stack, event->user), weight,
	      sample->time_ns);
}

static void on_call_total(struct fl_sink *sink, const struct fl_call_total *total)
{
	struct fl_profile *profile = profile_of(sink);
	u32 id = stack_node(profile, &total->origin, &total->stack, false);

	fl_calltree_add(&profile->tree, id, total->self_ns, total->calls);
}

static void on_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_profile *profile = profile_of(sink);
	const struct fl_wait_event *event = wait->event;
	const struct fl_task *task = wait->origin.task;
	enum fl_profile_split split = profile->options.split;
	u32 id = host_node(profile, &wait->origin);

	if ((split == FL_SPLIT_PID || split == FL_SPLIT_TID) && task->comm)
		id = child(profile, id, process_frame(profile, task, task->comm, false));
	id = child(profile, id, fl_label_frame(wait->reason, FL_NAMES_REASON));
	if (profile->options.culprit)
		id = child(profile, id, fl_wait_blocker(FL_GLOBAL, event) ?: fl_no_stack());
	else if (event->stack.depth)
		id = add_frames(profile, id, &event->stack);
	weigh(profile, id, known(event->time.blocked_ns), event->time.start_ns);
}

static const struct fl_function *faulting_function(struct fl_profile *profile,
						   const struct fl_operation *fault)
{
	struct fl_recording *recording = fault->origin.recording;
	const struct fl_code *ip = &fault->event->fault.ip;
	u64 image = ip->file ? (uintptr_t)ip->file : (uintptr_t)recording;
	u64 place = ip->file ? ip->offset : ip->address;
	const struct fl_function *function;

	if (fault->event->fault.mode == FL_MODE_GUP)
		return note("[get_user_pages]");
	function = fl_map_get(&profile->codes, image, place);
	if (function)
		return function;
	if (profile->codes.count == MAX_CODES)
		fl_map_deinit(&profile->codes);
	function = fl_locate(recording, ip).frame.function;
	fl_map_put(&profile->codes, image, place, (void *)function);
	return function;
}

/* @name is interned. */
static const struct fl_function *kind_frame(struct fl_profile *profile, const char *name,
					    enum fl_kind kind)
{
	const struct fl_function *frame = fl_map_get(&profile->kind_frames, (uintptr_t)name, kind);

	if (!frame) {
		frame = fl_kind_frame(name, kind);
		fl_map_put(&profile->kind_frames, (uintptr_t)name, kind, (void *)frame);
	}
	return frame;
}

static void on_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_profile *profile = profile_of(sink);
	const struct fl_op_event *event = fault->event;
	const struct fl_task *task = fault->origin.task;
	u32 id = host_node(profile, &fault->origin);

	if (profile->options.culprit) {
		id = child(profile, id, faulting_function(profile, fault));
	} else {
		id = child(profile, id,
			   process_frame(profile, task, fl_program_label(task), task->exe));
		id = child(profile, id,
			   kind_frame(profile, fl_kind_label(event->fault.kind),
				      event->fault.kind));
		id = child(profile, id,
			   kind_frame(profile, fl_place_label(event), event->fault.kind));
	}
	weigh(profile, id, known(event->time.duration_ns), event->time.start_ns);
}

bool fl_profile_possible(const struct fl_recording *recording, enum fl_profile_of of)
{
	static const u32 needs[] = {
		[FL_OF_CPU] = FL_HAS_SAMPLES,
		[FL_OF_WAITS] = FL_HAS_FAULTS,
		[FL_OF_FAULTS] = FL_HAS_FAULTS,
		[FL_OF_CALLS] = FL_HAS_CALLS | FL_HAS_BRANCHES,
	};

	return recording->content & needs[of];
}

enum fl_status fl_unit_include(struct fl_unit *unit, const struct fl_recording *recording,
			       enum fl_profile_of of, struct fl_error *err)
{
	const char *name = recording->sample_unit ?: "samples";

	if (of != FL_OF_CPU) {
		*unit = (struct fl_unit){ .name = "ns", .is_time = true };
		return FL_OK;
	}
	if (unit->name && strcmp(unit->name, name))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: counts %s, which cannot be put together with the %s of the "
			       "input before it",
			       recording->name, name, unit->name);
	if (unit->hz && recording->sample_hz && unit->hz != recording->sample_hz)
		fl_warn(FL_GLOBAL,
			"%s: sampled at %u Hz and an earlier input at %u Hz, so their counts do not "
			"compare",
			recording->name, recording->sample_hz, unit->hz);
	unit->hz = !unit->name || unit->hz == recording->sample_hz ? recording->sample_hz : 0;
	unit->name = name;
	unit->decimals = FL_MAX(unit->decimals, recording->sample_decimals);
	return FL_OK;
}

void fl_profile_init(struct fl_profile *profile, const struct fl_profile_options *options,
		     const struct fl_unit *unit)
{
	*profile = (struct fl_profile){
		.sink = {
			.sample = options->of == FL_OF_CPU ? on_sample : NULL,
			.wait = options->of == FL_OF_WAITS ? on_wait : NULL,
			.fault = options->of == FL_OF_FAULTS ? on_fault : NULL,
			.call_total = options->of == FL_OF_CALLS ? on_call_total : NULL,
			.keep_thunks = options->keep_thunks,
		},
		.options = *options,
		.unit = *unit,
	};
	fl_calltree_init(&profile->tree);
}

void fl_profile_deinit(struct fl_profile *profile)
{
	fl_calltree_deinit(&profile->tree);
	fl_map_deinit(&profile->slices);
	fl_map_deinit(&profile->process_frames);
	fl_map_deinit(&profile->kind_frames);
	fl_map_deinit(&profile->codes);
	fl_arena_deinit(&profile->storage);
}
