// SPDX-License-Identifier: GPL-2.0
#include "perfdata/sideband.h"

/* How long a switch is taken to last when only its start is recorded: a few microseconds. */
#define SWITCH_TICKS 8192

struct era {
	u64 since;
	struct fl_perf_space *space;
};

/* Every process that had one pid. */
struct process {
	FL_VEC(struct era) eras;
};

u64 fl_perf_tsc_of(const struct fl_perf_clock *clock, u64 perf_ns)
{
	if (!perf_ns || !clock->mult)
		return 0;
	return ((unsigned __int128)(perf_ns - clock->zero) << clock->shift) / clock->mult;
}

static void *find_or_add(struct fl_perf_sideband *sideband, struct fl_map *map, s32 id, size_t size)
{
	void *value = fl_map_get(map, id, 0);

	if (!value) {
		value = fl_arena_alloc(&sideband->arena, size);
		fl_map_put(map, id, 0, value);
	}
	return value;
}

static struct fl_perf_space *latest_space(const struct fl_perf_sideband *sideband, s32 pid)
{
	const struct process *process = fl_map_get(&sideband->processes, pid, 0);

	return process ? process->eras.items[process->eras.count - 1].space : NULL;
}

static struct fl_perf_space *begin_space(struct fl_perf_sideband *sideband,
					 const struct fl_perf_note *note,
					 const struct fl_perf_space *parent)
{
	struct fl_perf_space *space = fl_arena_alloc(&sideband->arena, sizeof(*space));
	struct fl_perf_space *previous = latest_space(sideband, note->pid);
	struct process *process = find_or_add(sideband, &sideband->processes, note->pid,
					      sizeof(*process));

	space->since = note->time;
	if (parent) {
		space->parent = parent;
		space->inherited = parent->mappings.count;
		space->exe = parent->exe;
	}
	if (previous && note->type != FL_PERF_NOTE_FORK)
		previous->next = space;
	*fl_vec_push(&process->eras) = (struct era){ note->time, space };
	return space;
}

static void map(struct fl_perf_sideband *sideband, const struct fl_perf_note *note)
{
	struct fl_perf_space *space = latest_space(sideband, note->pid);
	enum fl_perf_fit fit = space ? fl_perf_space_fit(space, note->mapping) :
				       FL_PERF_FIT_REPLACES;

	if (fit == FL_PERF_FIT_REPEATS)
		return;
	if (fit == FL_PERF_FIT_REPLACES)
		space = begin_space(sideband, note, space);
	*fl_vec_push(&space->mappings) = *note->mapping;
	space->exe = space->exe ?: note->mapping->file;
	sideband->last_mapper = note->pid;
}

static const struct fl_perf_name *latest_name(const struct fl_perf_sideband *sideband, s32 tid)
{
	const struct fl_perf_thread *thread = fl_perf_thread_of(sideband, tid);

	return thread ? &thread->names.items[thread->names.count - 1] : NULL;
}

static void add_name(struct fl_perf_sideband *sideband, const struct fl_perf_note *note,
		     const char *comm, s32 ppid)
{
	struct fl_perf_thread *thread = find_or_add(sideband, &sideband->threads, note->tid,
						    sizeof(*thread));

	*fl_vec_push(&thread->names) = (struct fl_perf_name){ note->time, comm, note->pid, ppid,
							      note->type };
}

static void rename_thread(struct fl_perf_sideband *sideband, const struct fl_perf_note *note)
{
	const struct fl_perf_name *old = latest_name(sideband, note->tid);

	add_name(sideband, note, note->comm, old ? old->ppid : FL_NO_ID);
}

static void exec(struct fl_perf_sideband *sideband, const struct fl_perf_note *note)
{
	/* With no time to say which program ran when, what the new one leaves in place stays. */
	const struct fl_perf_space *kept = note->time ? NULL : latest_space(sideband, note->pid);

	begin_space(sideband, note, kept)->exe = NULL;
	rename_thread(sideband, note);
}

static void fork_task(struct fl_perf_sideband *sideband, const struct fl_perf_note *note)
{
	bool is_new = note->type == FL_PERF_NOTE_FORK, is_thread = note->pid == note->other_pid;
	const struct fl_perf_name *parent = latest_name(sideband, note->other_tid);
	const struct fl_perf_name *named = is_new ? parent : latest_name(sideband, note->tid);
	s32 ppid = !is_thread ? note->other_pid : parent ? parent->ppid : FL_NO_ID;

	add_name(sideband, note, named ? named->comm : NULL, ppid);
	if (is_new && !is_thread)
		begin_space(sideband, note, latest_space(sideband, note->other_pid));
}

static void switch_in(struct fl_perf_schedule *schedule, const struct fl_perf_note *note)
{
	size_t count = schedule->turns.count;

	if (!count || schedule->turns.items[count - 1].tid != note->tid || schedule->vacated) {
		*fl_vec_push(&schedule->turns) = (struct fl_perf_turn){
			schedule->vacated ?: note->time, note->time, note->pid, note->tid
		};
	} else if (schedule->arriving) {
		schedule->turns.items[count - 1].by = note->time;
	}
	schedule->vacated = 0;
	schedule->arriving = false;
}

/*
 * The kernel restarts the trace before it records the switch in, so a turn has to count from the
 * moment that the previous task left.
 */
static void switch_out(struct fl_perf_schedule *schedule, const struct fl_perf_note *note)
{
	if (!schedule->turns.count)
		*fl_vec_push(&schedule->turns) = (struct fl_perf_turn){ 0, 0, note->pid,
									note->tid };
	schedule->arriving = note->other_tid != FL_NO_ID;
	schedule->vacated = schedule->arriving ? 0 : note->time;
	if (schedule->arriving)
		*fl_vec_push(&schedule->turns) = (struct fl_perf_turn){
			note->time, note->time + SWITCH_TICKS, note->other_pid, note->other_tid
		};
}

static void switch_task(struct fl_perf_sideband *sideband, struct fl_perf_note *note)
{
	struct fl_perf_schedule *schedule;

	/* The sched_switch tracepoint gives only the thread. */
	if (note->other_pid == FL_NO_ID && note->other_tid != FL_NO_ID) {
		const struct fl_perf_name *name = latest_name(sideband, note->other_tid);

		note->other_pid = name ? name->pid : note->other_tid;
	}
	if (!fl_perf_thread_of(sideband, note->tid))
		add_name(sideband, note, NULL, FL_NO_ID);
	if (note->cpu == FL_NO_ID)
		return;
	schedule = find_or_add(sideband, &sideband->schedules, note->cpu, sizeof(*schedule));
	if (note->type == FL_PERF_NOTE_SWITCH_IN)
		switch_in(schedule, note);
	else
		switch_out(schedule, note);
}

static void apply(struct fl_perf_sideband *sideband, struct fl_perf_note *note)
{
	switch (note->type) {
	case FL_PERF_NOTE_MAP:
		map(sideband, note);
		break;
	case FL_PERF_NOTE_NAME:
		rename_thread(sideband, note);
		break;
	case FL_PERF_NOTE_EXEC:
		exec(sideband, note);
		break;
	case FL_PERF_NOTE_FORK:
	case FL_PERF_NOTE_PARENT:
		fork_task(sideband, note);
		break;
	case FL_PERF_NOTE_SWITCH_IN:
	case FL_PERF_NOTE_SWITCH_OUT:
		switch_task(sideband, note);
		break;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct fl_perf_note *a = left, *b = right;

	return FL_COMPARE(a->time, b->time) ?: FL_COMPARE(a->order, b->order);
}

void fl_perf_sideband_settle(struct fl_perf_sideband *sideband, const struct fl_perf_clock *clock)
{
	sideband->last_mapper = FL_NO_ID;
	fl_vec_for_each(note, &sideband->notes)
		note->order = note - sideband->notes.items;
	fl_vec_sort(&sideband->notes, by_time);
	fl_vec_for_each(note, &sideband->notes) {
		note->time = fl_perf_tsc_of(clock, note->time);
		apply(sideband, note);
	}
	fl_vec_deinit(&sideband->notes);
}

void fl_perf_sideband_deinit(struct fl_perf_sideband *sideband)
{
	struct fl_perf_schedule *schedule;
	struct fl_perf_thread *thread;
	struct process *process;

	fl_map_for_each(process, &sideband->processes) {
		fl_vec_for_each(era, &process->eras)
			fl_vec_deinit(&era->space->mappings);
		fl_vec_deinit(&process->eras);
	}
	fl_map_for_each(thread, &sideband->threads)
		fl_vec_deinit(&thread->names);
	fl_map_for_each(schedule, &sideband->schedules)
		fl_vec_deinit(&schedule->turns);
	fl_map_deinit(&sideband->processes);
	fl_map_deinit(&sideband->threads);
	fl_map_deinit(&sideband->schedules);
	fl_vec_deinit(&sideband->notes);
	fl_arena_deinit(&sideband->arena);
}

const struct fl_perf_space *fl_perf_space_at(const struct fl_perf_sideband *sideband, s32 pid,
					     u64 time)
{
	const struct process *process = fl_map_get(&sideband->processes, pid, 0);

	return process ? process->eras.items[fl_perf_last_at(&process->eras, since, time)].space :
			 NULL;
}

const struct fl_perf_thread *fl_perf_thread_of(const struct fl_perf_sideband *sideband, s32 tid)
{
	return fl_map_get(&sideband->threads, tid, 0);
}

const struct fl_perf_schedule *fl_perf_schedule_of(const struct fl_perf_sideband *sideband, s32 cpu)
{
	return fl_map_get(&sideband->schedules, cpu, 0);
}

const struct fl_perf_name *fl_perf_name_at(const struct fl_perf_thread *thread, u64 time)
{
	return &thread->names.items[fl_perf_last_at(&thread->names, since, time)];
}

size_t fl_perf_turn_at(const struct fl_perf_schedule *schedule, u64 time)
{
	return fl_perf_last_at(&schedule->turns, from, time);
}
