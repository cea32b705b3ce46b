// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/profile.h"

#include <stdio.h>

#include "analysis/profile/frame_names.h"
#include "analysis/latency/labels.h"
#include "model/callers.h"
#include "model/reason.h"

/* Faulting instructions whose names are remembered. Past it, the cache starts again. */
#define MAX_CODES (1 << 18)

#define CUT_NOTE "[cut]"

const char *const fl_profile_names[] = { "cpu", "waits", "faults", "calls", "callers", NULL };
const char *const fl_profile_things[] = { "samples", "waits", "faults", "calls", "faults" };

static struct fl_profile *profile_of(struct fl_sink *sink)
{
	return container_of(sink, struct fl_profile, sink);
}

static u32 child(struct fl_profile *profile, u32 parent, const struct fl_function *function)
{
	return fl_calltree_child(&profile->tree, parent, function, FL_UNKNOWN);
}

/* @name is a constant or interned, so its address will do for a key. */
static u32 labelled_child(struct fl_profile *profile, u32 parent, const char *name,
			  enum fl_label_use use)
{
	const struct fl_function *frame = fl_map_get(&profile->labels, (uintptr_t)name, use);

	if (!frame) {
		frame = fl_label_frame(profile->tree.context, name, use);
		fl_map_put(&profile->labels, (uintptr_t)name, use, (void *)frame);
	}
	return child(profile, parent, frame);
}

static u32 note(struct fl_profile *profile, u32 parent, const char *text)
{
	return labelled_child(profile, parent, text, FL_NAMES_NOTE);
}

static u32 host_node(struct fl_profile *profile, const struct fl_origin *origin)
{
	const struct fl_recording *recording = origin->recording;

	if (profile->options.split != FL_SPLIT_HOST)
		return FL_ROOT;
	return labelled_child(profile, FL_ROOT, recording->host ?: recording->name, FL_NAMES_HOST);
}

static char *name_with_ids(const char *name, const struct fl_task *task, bool with_tid)
{
	char pid[16] = "?";
	char tid[16] = "";

	if (task->pid != FL_NO_ID)
		snprintf(pid, sizeof(pid), "%d", task->pid);
	if (with_tid && task->tid >= 0)
		snprintf(tid, sizeof(tid), "/%d", task->tid);
	return fl_asprintf("%s-%s%s", name, pid, tid);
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
	char *text;

	if (label)
		return label;
	name = is_path ? basename(name) : name;
	text = by_pid ? name_with_ids(name, task, by_tid) : fl_strdup(name);
	label = fl_label_frame(profile->tree.context, text, FL_NAMES_PROCESS);
	free(text);
	fl_map_put(&profile->process_frames, key, ids, (void *)label);
	return label;
}

static inline u32 add_frame(struct fl_profile *profile, u32 id, const struct fl_frame *frame)
{
	if (!profile->options.offsets)
		return child(profile, id, frame->function);
	return fl_calltree_child(&profile->tree, id, frame->function,
				 fl_is_nameless(frame->function) ? frame->address : frame->offset);
}

static u32 add_frames(struct fl_profile *profile, u32 id, const struct fl_stack *stack)
{
	if (profile->options.culprit && stack->depth)
		return child(profile, id, stack->frames[0].function);
	for (u32 i = stack->depth; i--;)
		id = add_frame(profile, id, &stack->frames[i]);
	return id;
}

/* A stack that does not reach its thread's entry point hangs from @cut_note. */
static u32 add_user_frames(struct fl_profile *profile, u32 parent, const struct fl_origin *origin,
			   const struct fl_user_stack *stack, const char *cut_note)
{
	const struct fl_named_stack *names;
	u32 *leaf;

	if (!stack)
		return parent;
	if (stack->cut && !profile->options.culprit)
		parent = note(profile, parent, cut_note);
	leaf = fl_map_get(&profile->user_stacks, (uintptr_t)stack, parent);
	if (leaf)
		return *leaf;
	leaf = fl_arena_copy(&profile->storage, &parent, sizeof(parent));
	fl_map_put(&profile->user_stacks, (uintptr_t)stack, parent, leaf);
	names = fl_name_stack(origin->recording, stack);
	for (u32 i = profile->options.culprit ? FL_MIN(names->depth, 1) : names->depth; i--;)
		*leaf = add_frame(profile, *leaf, &names->frames[i].frame);
	return *leaf;
}

/* Where a task's frames start: under its host, and its name unless that is to be left out. */
static u32 task_node(struct fl_profile *profile, const struct fl_origin *origin)
{
	const struct fl_task *task = origin->task;
	u32 id = host_node(profile, origin);

	if (!task->comm || profile->options.no_process)
		return id;
	return child(profile, id, process_frame(profile, task, task->comm, false));
}

static void weigh_program(struct fl_profile *profile, const struct fl_task *task, u64 weight)
{
	u64 *sum;

	if (!task->exe || !task->exe->path)
		return;
	sum = fl_map_get(&profile->programs, (uintptr_t)task->exe->path, 0);
	if (!sum) {
		sum = fl_arena_alloc(&profile->storage, sizeof(*sum));
		fl_map_put(&profile->programs, (uintptr_t)task->exe->path, 0, sum);
	}
	*sum = fl_add_saturating(*sum, weight);
}

static void weigh(struct fl_profile *profile, const struct fl_origin *origin, u32 id, u64 weight,
		  u64 time_ns)
{
	u64 *slice;
	u32 slot;

	fl_calltree_add(&profile->tree, id, weight, 1);
	weigh_program(profile, origin->task, weight);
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

static u32 sample_node(struct fl_profile *profile, const struct fl_sample *sample)
{
	const struct fl_sample_event *event = sample->event;
	u32 id = task_node(profile, &sample->origin);

	if (!profile->options.culprit || !event->stack.depth)
		id = add_user_frames(profile, id, &sample->origin, event->user_stack, CUT_NOTE);
	if (event->stack.depth || event->user_stack)
		return add_frames(profile, id, &event->stack);
	if (event->user)
		return note(profile, id, "[user mode]");
	if (sample->origin.task->comm && !profile->options.no_process)
		return id;
	return child(profile, id, fl_no_stack(profile->tree.context));
}

static void on_sample(struct fl_sink *sink, const struct fl_sample *sample)
{
	struct fl_profile *profile = profile_of(sink);
	const struct fl_sample_event *event = sample->event;
	u64 weight = event->weight;

	for (u32 i = sample->origin.recording->sample_decimals; i < profile->unit.decimals; i++)
		if (__builtin_mul_overflow(weight, 10, &weight))
			weight = ~0ULL;
	weigh(profile, &sample->origin, sample_node(profile, sample), weight, sample->time_ns);
}

static void on_call_total(struct fl_sink *sink, const struct fl_call_total *total)
{
	struct fl_profile *profile = profile_of(sink);
	u32 id = add_frames(profile, task_node(profile, &total->origin), &total->stack);

	fl_calltree_add(&profile->tree, id, total->self_ns, total->calls);
	weigh_program(profile, total->origin.task, total->self_ns);
}

static void on_wait(struct fl_sink *sink, const struct fl_wait *wait)
{
	struct fl_profile *profile = profile_of(sink);
	const struct fl_wait_event *event = wait->event;
	const struct fl_task *task = wait->origin.task;
	struct fl_context *context = profile->tree.context;
	enum fl_profile_split split = profile->options.split;
	u32 id = host_node(profile, &wait->origin);

	if ((split == FL_SPLIT_PID || split == FL_SPLIT_TID) && task->comm)
		id = child(profile, id, process_frame(profile, task, task->comm, false));
	id = labelled_child(profile, id, wait->reason, FL_NAMES_REASON);
	if (profile->options.culprit) {
		id = child(profile, id, fl_wait_blocker(context, event) ?: fl_no_stack(context));
	} else {
		const struct fl_user_stack *user = event->user_stack;

		if (!user && wait->op)
			user = wait->op->user_stack;
		id = add_user_frames(profile, id, &wait->origin, user, CUT_NOTE);
		id = add_frames(profile, id, &event->stack);
	}
	weigh(profile, &wait->origin, id, known(event->time.blocked_ns), event->time.start_ns);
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
		return fl_label_frame(profile->tree.context, "[get_user_pages]", FL_NAMES_NOTE);
	function = fl_map_get(&profile->codes, image, place);
	if (function)
		return function;
	if (profile->codes.count == MAX_CODES)
		fl_map_deinit(&profile->codes);
	function = fl_locate(recording, ip).frame.function;
	fl_map_put(&profile->codes, image, place, (void *)function);
	return function;
}

/* As labelled_child(), for a kind of fault or a place that had faults of that kind. */
static u32 kind_child(struct fl_profile *profile, u32 parent, const char *name, enum fl_kind kind)
{
	u64 use = FL_LABEL_USES + kind;
	const struct fl_function *frame = fl_map_get(&profile->labels, (uintptr_t)name, use);

	if (!frame) {
		frame = fl_kind_frame(profile->tree.context, name, kind);
		fl_map_put(&profile->labels, (uintptr_t)name, use, (void *)frame);
	}
	return child(profile, parent, frame);
}

static u32 program_node(struct fl_profile *profile, const struct fl_origin *origin)
{
	const struct fl_task *task = origin->task;

	return child(profile, host_node(profile, origin),
		     process_frame(profile, task, fl_program_label(task), task->exe));
}

static void on_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_profile *profile = profile_of(sink);
	const struct fl_op_event *event = fault->event;
	enum fl_kind kind = event->fault.kind;
	u32 id;

	if (profile->options.culprit) {
		id = child(profile, host_node(profile, &fault->origin),
			   faulting_function(profile, fault));
	} else {
		id = kind_child(profile, program_node(profile, &fault->origin), fl_kind_name(kind),
				kind);
		id = kind_child(profile, id, fl_place_label(event), kind);
	}
	weigh(profile, &fault->origin, id, known(event->time.duration_ns), event->time.start_ns);
}

static u32 caller_node(struct fl_profile *profile, const struct fl_operation *fault)
{
	const struct fl_user_stack *stack = fault->charged_stack;
	bool unsampled = stack == fault->site && stack != fault->event->user_stack;
	u32 id = profile->options.no_process ? host_node(profile, &fault->origin) :
					       program_node(profile, &fault->origin);
	const struct fl_location *caller;

	if (!stack)
		return child(profile, id, fl_no_stack(profile->tree.context));
	if (!profile->options.culprit)
		return add_user_frames(profile, id, &fault->origin, stack,
				       unsampled ? "[not sampled]" : CUT_NOTE);
	caller = fl_charged_caller(fault);
	if (caller)
		return child(profile, id, caller->frame.function);
	return note(profile, id, unsampled ? "[not sampled]" : CUT_NOTE);
}

static void on_charged_fault(struct fl_sink *sink, const struct fl_operation *fault)
{
	struct fl_profile *profile = profile_of(sink);
	const struct fl_interval *time = &fault->event->time;

	if (fault->event->user_stack)
		fl_fault_total_add(&profile->sampling.own, time->duration_ns);
	else if (fault->charged_stack)
		fl_fault_total_add(&profile->sampling.estimated, time->duration_ns);
	weigh(profile, &fault->origin, caller_node(profile, fault), known(time->duration_ns),
	      time->start_ns);
}

bool fl_profile_possible(const struct fl_recording *recording, enum fl_profile_of of)
{
	static const u32 needs[] = {
		[FL_OF_CPU] = FL_HAS_SAMPLES,
		[FL_OF_WAITS] = FL_HAS_FAULTS,
		[FL_OF_FAULTS] = FL_HAS_FAULTS,
		[FL_OF_CALLS] = FL_HAS_CALLS | FL_HAS_BRANCHES,
		[FL_OF_CALLERS] = FL_HAS_USER_STACKS,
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
		fl_warn(recording->context,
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
			.operation = options->of == FL_OF_FAULTS ? on_fault : options->of == FL_OF_CALLERS ? on_charged_fault : NULL,
			.call_total = options->of == FL_OF_CALLS ? on_call_total : NULL,
			.ops = options->of == FL_OF_FAULTS || options->of == FL_OF_CALLERS ? BIT(FL_OP_FAULT) : 0,
			.charge_stacks = options->of == FL_OF_CALLERS,
			.needs_no_history = options->of != FL_OF_CALLERS && options->of != FL_OF_CALLS,
			.keep_thunks = options->keep_thunks,
		},
		.options = *options,
		.unit = *unit,
	};
	fl_calltree_init(&profile->tree, options->context);
}

void fl_profile_deinit(struct fl_profile *profile)
{
	fl_calltree_deinit(&profile->tree);
	fl_map_deinit(&profile->slices);
	fl_map_deinit(&profile->process_frames);
	fl_map_deinit(&profile->labels);
	fl_map_deinit(&profile->user_stacks);
	fl_map_deinit(&profile->programs);
	fl_map_deinit(&profile->codes);
	fl_arena_deinit(&profile->storage);
}

static bool is_in_a_program(const struct fl_function *function)
{
	const char *file = fl_module_of(function);

	return file && !(function->flags & (FL_FUNCTION_KERNEL | FL_FUNCTION_JIT)) &&
	       *file != '[' && !strstr(file, ".so");
}

const char *fl_profile_main_program(const struct fl_profile *profile)
{
	const char *heaviest = NULL;
	u64 most = 0;

	for (size_t i = 0; i < profile->programs.capacity; i++) {
		const struct fl_map_entry *entry = &profile->programs.entries[i];
		const char *path = (const char *)(uintptr_t)entry->key[0];
		const u64 *weight = entry->value;

		if (weight && (!heaviest || *weight > most ||
			       (*weight == most && strcmp(path, heaviest) < 0))) {
			heaviest = path;
			most = *weight;
		}
	}
	if (heaviest)
		return heaviest;
	/* Text inputs name no programs, so go by the widest frame outside any library. */
	fl_vec_for_each(node, &profile->tree.nodes) {
		if (node->function && node->total > most && is_in_a_program(node->function)) {
			heaviest = node->function->module;
			most = node->total;
		}
	}
	return heaviest;
}
