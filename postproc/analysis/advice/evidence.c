// SPDX-License-Identifier: GPL-2.0
#include "analysis/advice/evidence.h"

#include <errno.h>

#include "analysis/advice/droppers.h"
#include "analysis/latency/labels.h"
#include "model/callers.h"

#define PAGE_BYTES (1ULL << FL_SMALL_PAGE_SHIFT)
#define HUGE_PAGE_SHIFT 21
/* Of the 512 small pages in a huge one. */
#define DENSE_PAGES 448
/* Fault-around maps this much, so the next fault of a reader that goes in order is this far on. */
#define FAULT_AROUND_BYTES (64ULL << 10)
/* A smaller parent forks about as fast as a vfork would. */
#define LARGE_PARENT_BYTES (16ULL << 20)
/* Past 256 GiB, evicted pages are not told apart. */
#define MAX_EVICTED_BLOCKS (1U << 20)

const struct fl_case *fl_evidence_find(const struct fl_evidence *evidence, enum fl_pattern pattern,
				       const char *subject)
{
	return fl_map_get(&evidence->cases_by_subject, pattern, (uintptr_t)subject);
}

static struct fl_case *case_of(struct fl_evidence *evidence, enum fl_pattern pattern,
			       const char *subject, const struct fl_origin *origin)
{
	struct fl_case *found = evidence->latest[pattern];

	if (!found || found->subject != subject)
		found = fl_map_get(&evidence->cases_by_subject, pattern, (uintptr_t)subject);
	if (!found) {
		found = fl_arena_alloc(&evidence->storage, sizeof(*found));
		*found = (struct fl_case){ .pattern = pattern, .subject = subject };
		fl_map_put(&evidence->cases_by_subject, pattern, (uintptr_t)subject, found);
		*fl_vec_push(&evidence->cases) = found;
	}
	found->recording = origin->recording;
	return evidence->latest[pattern] = found;
}

static struct fl_case *program_case(struct fl_evidence *evidence, enum fl_pattern pattern,
				    const struct fl_origin *origin)
{
	return case_of(evidence, pattern, fl_program_label(origin->task), origin);
}

static void blame(struct fl_evidence *evidence, struct fl_case *found, struct fl_suspect who)
{
	struct fl_suspect *suspect = found->latest_suspect;

	if (!suspect || suspect->caller != who.caller || suspect->dropper != who.dropper ||
	    suspect->file != who.file) {
		u64 key = fl_hash_pair((uintptr_t)who.caller ^ (uintptr_t)who.file,
				       (uintptr_t)who.dropper);

		suspect = fl_map_get(&evidence->suspects, (uintptr_t)found, key);
		if (!suspect) {
			suspect = fl_arena_copy(&evidence->storage, &who, sizeof(who));
			suspect->ns = 0;
			fl_map_put(&evidence->suspects, (uintptr_t)found, key, suspect);
			*fl_vec_push(&found->suspects) = suspect;
		}
		found->latest_suspect = suspect;
	}
	suspect->ns += who.ns;
	found->ns += who.ns;
}

/* Add @ns of @op to a case, and lay it to the code that made @op. */
static void add(struct fl_evidence *evidence, struct fl_case *found, const struct fl_operation *op,
		u64 ns)
{
	found->count++;
	blame(evidence, found,
	      (struct fl_suspect){ .caller = fl_charged_caller(op),
				   .dropper = fl_charged_dropper(op),
				   .ns = ns });
}

static enum fl_pattern pattern_of_drop(struct fl_evidence *evidence,
				       const struct fl_operation *fault)
{
	const struct fl_drop *drop = fault->drop;
	enum fl_pattern *pattern = fl_map_get(&evidence->droppers, (uintptr_t)drop->charged_stack,
					      drop->type);

	if (!pattern) {
		pattern = fl_arena_alloc(&evidence->storage, sizeof(*pattern));
		*pattern = fl_pattern_of_drop(fault->origin.recording, drop);
		fl_map_put(&evidence->droppers, (uintptr_t)drop->charged_stack, drop->type,
			   pattern);
	}
	return *pattern;
}

static FL_NOINLINE void take_given_back(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const enum fl_pattern pattern = pattern_of_drop(evidence, op);
	const struct fl_drop *drop = op->drop;
	struct fl_case *found;

	if (pattern == FL_PATTERN_COUNT)
		return;
	found = program_case(evidence, pattern, &op->origin);
	add(evidence, found, op, op->event->time.duration_ns);
	found->largest_bytes = FL_MAX(found->largest_bytes, drop->length);

	/* A heap can shrink in many small steps. A threshold has to be above them all together. */
	if (found->latest_process != op->origin.process || drop->address > found->high ||
	    drop->address + drop->length < found->low) {
		found->latest_process = op->origin.process;
		found->low = found->high = drop->address;
	}
	found->low = FL_MIN(found->low, drop->address);
	found->high = FL_MAX(found->high, drop->address + drop->length);
	found->reach_bytes = FL_MAX(found->reach_bytes, found->high - found->low);
}

/* Count the pages of a range that have not been counted before. @owner is a file or a process. */
static void count_evicted(struct fl_evidence *evidence, struct fl_case *found, u64 owner, u64 start,
			  u64 length)
{
	const u64 first = start / PAGE_BYTES, count = length / PAGE_BYTES;

	for (u64 page = first; page < first + count && evidence->evicted.count < MAX_EVICTED_BLOCKS;
	     page = (page | 63) + 1) {
		u64 in_block = FL_MIN(first + count, (page | 63) + 1) - page;
		u64 mask = ~0ULL >> (64 - in_block) << page % 64;
		u64 *seen = fl_map_get(&evidence->evicted, owner, page / 64);

		if (!seen) {
			seen = fl_arena_alloc(&evidence->storage, sizeof(*seen));
			fl_map_put(&evidence->evicted, owner, page / 64, seen);
		}
		found->bytes += __builtin_popcountll(mask & ~*seen) * PAGE_BYTES;
		*seen |= mask;
	}
}

static struct fl_case *eviction_case(struct fl_evidence *evidence, const struct fl_origin *origin)
{
	return case_of(evidence, FL_PATTERN_EVICTED, origin->task->cgroup, origin);
}

static FL_NOINLINE void take_evicted(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_fault_detail *fault = &op->event->fault;
	struct fl_case *found = eviction_case(evidence, &op->origin);

	add(evidence, found, op, op->event->time.duration_ns);
	if (fault->file && fault->offset != FL_UNKNOWN)
		count_evicted(evidence, found, (uintptr_t)fault->file->path, fault->offset,
			      PAGE_BYTES);
	else
		count_evicted(evidence, found, op->origin.process, fault->address, PAGE_BYTES);
}

void fl_evidence_take_fill(struct fl_evidence *evidence, const struct fl_fill *fill)
{
	const struct fl_fill_event *event = fill->event;

	if (event->refault && event->file)
		count_evicted(evidence, eviction_case(evidence, &fill->origin),
			      (uintptr_t)event->file->path, event->offset, event->length);
}

static void take_read(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const struct fl_fault_detail *fault = &event->fault;
	struct fl_case *in_order = case_of(evidence, FL_PATTERN_READ_IN_ORDER, fault->file->path,
					   &op->origin);
	bool follows = fault->offset > in_order->low &&
		       fault->offset <= in_order->high + FAULT_AROUND_BYTES;
	struct fl_case *found = follows ? in_order :
					  case_of(evidence, FL_PATTERN_READ_AT_RANDOM,
						  fault->file->path, &op->origin);

	in_order->low = fault->offset;
	in_order->high = fault->offset + event->work->read_bytes;
	add(evidence, found, op, event->time.duration_ns);
	found->bytes += event->work->read_bytes;
	found->readahead_ns += FL_MIN(event->work->readahead_ns, event->time.cpu_ns);
	found->device = fault->file->device;
	found->advice = fault->advice;
}

static FL_NOINLINE void take_work(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_op_work *work = op->event->work;
	const struct fl_fault_detail *fault = &op->event->fault;

	if (work->compact_ns)
		add(evidence, case_of(evidence, FL_PATTERN_COMPACTION, NULL, &op->origin), op,
		    work->compact_ns);
	if (work->reclaim_ns && op->why != FL_WHY_EVICTED)
		eviction_case(evidence, &op->origin)->ns += work->reclaim_ns;
	/* A program cannot give advice on its own code, and an evicted page is the limit's doing.
	 */
	if (work->read_bytes && fault->file && fault->offset != FL_UNKNOWN &&
	    op->why != FL_WHY_EVICTED && !op->loading && fault->access != FL_ACCESS_EXECUTE)
		take_read(evidence, op);
}

static void take_first_touch(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const u64 block = event->fault.address >> HUGE_PAGE_SHIFT;
	struct fl_dense_block *dense =
		&evidence->dense[(block + op->origin.process * 7) % FL_DENSE_BLOCKS];

	if (event->fault.access == FL_ACCESS_READ) {
		struct fl_case *reads = program_case(evidence, FL_PATTERN_FRESH_READ, &op->origin);

		reads->count++;
		reads->ns += event->time.duration_ns;
		return;
	}
	if (dense->block != block || dense->process != op->origin.process)
		*dense = (struct fl_dense_block){ .process = op->origin.process, .block = block };
	dense->ns += event->time.cpu_ns;
	if (++dense->count >= DENSE_PAGES) {
		struct fl_case *found = program_case(evidence, FL_PATTERN_DENSE, &op->origin);

		add(evidence, found, op, dense->ns);
		found->bytes += dense->count == DENSE_PAGES ? DENSE_PAGES * PAGE_BYTES : PAGE_BYTES;
		found->advice = event->fault.advice;
		dense->ns = 0;
	}
}

static void take_loading(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_file *file = fl_op_file(op->event);

	if (!op->event->inside)
		blame(evidence, program_case(evidence, FL_PATTERN_LOADING, &op->origin),
		      (struct fl_suspect){ .file = file ? file->path : NULL,
					   .ns = op->event->time.cpu_ns });
}

static void take_fault(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;
	const struct fl_op_work *work = event->work;

	if (unlikely(work && (work->reclaim_ns | work->compact_ns | work->read_bytes)))
		take_work(evidence, op);
	if (op->why == FL_WHY_FIRST) {
		if (event->fault.kind == FL_KIND_ANON && event->fault.mode != FL_MODE_GUP &&
		    !op->loading)
			take_first_touch(evidence, op);
	} else if (op->why == FL_WHY_FORK_COPY || op->why == FL_WHY_FORK_REUSE) {
		add(evidence, program_case(evidence, FL_PATTERN_AFTER_FORK, &op->origin), op,
		    event->time.duration_ns);
	} else if (op->why == FL_WHY_ZERO_PAGE) {
		add(evidence, program_case(evidence, FL_PATTERN_ZERO_PAGE, &op->origin), op,
		    event->time.duration_ns);
	} else if (op->why == FL_WHY_EVICTED) {
		take_evicted(evidence, op);
	} else if (op->drop) {
		take_given_back(evidence, op);
	}
}

/* What is kept of a large fork until its child execs. */
struct child {
	struct fl_case *forks;
	struct fl_suspect suspect;
};

static void add_fork_to_exec(struct fl_evidence *evidence, struct child child,
			     const struct fl_spawn *spawn, const struct fl_origin *origin)
{
	struct fl_case *found = case_of(evidence, FL_PATTERN_FORK_TO_EXEC, child.forks->subject,
					origin);

	found->count++;
	found->largest_bytes = child.forks->largest_bytes;
	child.suspect.ns += spawn->teardown_ns;
	blame(evidence, found, child.suspect);
}

static const struct fl_spawn *early_spawn(const struct fl_evidence *evidence,
					  const struct fl_operation *fork)
{
	for (size_t i = 0; i < FL_RECENT_SPAWNS; i++) {
		const struct fl_spawn *spawn = &evidence->spawns[i];

		if (spawn->recording == fork->origin.recording &&
		    spawn->pid == fork->event->fork.child_tid &&
		    spawn->start_ns >= fork->event->time.start_ns)
			return spawn;
	}
	return NULL;
}

static FL_NOINLINE void take_fork(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_fork_detail *fork = &op->event->fork;
	const uintptr_t recording = (uintptr_t)op->origin.recording;
	const struct fl_spawn *spawn;
	struct child child;

	if (fork->vfork || fork->thread || fork->child_tid == FL_NO_ID)
		return;
	/* An earlier child with this pid never ran another program. */
	free(fl_map_remove(&evidence->children, recording, fork->child_tid));
	if (fork->resident_bytes < LARGE_PARENT_BYTES)
		return;
	child = (struct child){ program_case(evidence, FL_PATTERN_LARGE_FORK, &op->origin),
				{ .caller = fl_charged_caller(op), .ns = op->event->time.cpu_ns } };
	child.forks->count++;
	child.forks->largest_bytes = FL_MAX(child.forks->largest_bytes, fork->resident_bytes);
	spawn = early_spawn(evidence, op);
	if (spawn)
		add_fork_to_exec(evidence, child, spawn, &op->origin);
	else
		fl_map_put(&evidence->children, recording, fork->child_tid,
			   memcpy(fl_malloc(sizeof(child)), &child, sizeof(child)));
}

static void take_spawn(struct fl_evidence *evidence, const struct fl_operation *exec)
{
	const struct fl_op_event *event = exec->event;
	struct fl_spawn spawn = { exec->origin.recording, exec->origin.task->pid,
				  event->time.start_ns };
	struct child *child = fl_map_remove(&evidence->children, (uintptr_t)spawn.recording,
					    spawn.pid);

	for (u8 i = 0; i < event->phase_count; i++)
		if (event->phases[i].phase == FL_PHASE_TEARDOWN)
			spawn.teardown_ns += FL_MIN(event->phases[i].duration_ns,
						    event->time.cpu_ns);
	if (child)
		add_fork_to_exec(evidence, *child, &spawn, &exec->origin);
	else
		evidence->spawns[evidence->spawn_count++ % FL_RECENT_SPAWNS] = spawn;
	free(child);
}

static FL_NOINLINE void take_exec(struct fl_evidence *evidence, const struct fl_operation *op)
{
	struct fl_context *context = op->origin.recording->context;
	const struct fl_op_event *event = op->event;
	const char *slash = event->exec.path ? strrchr(event->exec.path, '/') : NULL;
	const char *name = slash ? fl_intern(context, slash + 1) : NULL;
	struct fl_case *search;

	if (!event->result)
		take_spawn(evidence, op);
	if (name && event->result == -ENOENT) {
		add(evidence, case_of(evidence, FL_PATTERN_SEARCH, name, &op->origin), op,
		    event->time.duration_ns);
	} else if (name && !event->result) {
		search = fl_map_get(&evidence->cases_by_subject, FL_PATTERN_SEARCH,
				    (uintptr_t)name);
		if (search)
			search->found_in = fl_intern_bytes(context, event->exec.path,
							   slash - event->exec.path);
	}
}

void fl_evidence_examine(struct fl_evidence *evidence, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;

	if (unlikely(event->time.open || event->time.duration_ns == FL_UNKNOWN))
		return;
	if (op->loading)
		take_loading(evidence, op);
	if (likely(event->type == FL_OP_FAULT))
		take_fault(evidence, op);
	else if (event->type == FL_OP_FORK)
		take_fork(evidence, op);
	else if (event->type == FL_OP_EXEC)
		take_exec(evidence, op);
}

void fl_evidence_take_costs(struct fl_evidence *evidence, const struct fl_costs *costs)
{
	struct fl_case *found;

	if (!costs->parts_ns[FL_COST_EXEC] || costs->partial)
		return;
	found = program_case(evidence, FL_PATTERN_PROCESS, &costs->origin);
	found->count++;
	found->cpu_ns += costs->cpu_ns;
	found->ns += costs->cpu_ns - costs->parts_ns[FL_COST_OTHER];

	found = program_case(evidence, FL_PATTERN_LOADING, &costs->origin);
	found->count++;
	found->ns += costs->parts_ns[FL_COST_LOADER];
}

void fl_evidence_deinit(struct fl_evidence *evidence)
{
	struct child *child;

	fl_vec_for_each(found, &evidence->cases)
		fl_vec_deinit(&(*found)->suspects);
	fl_map_for_each(child, &evidence->children)
		free(child);
	fl_vec_deinit(&evidence->cases);
	fl_map_deinit(&evidence->cases_by_subject);
	fl_map_deinit(&evidence->suspects);
	fl_map_deinit(&evidence->droppers);
	fl_map_deinit(&evidence->evicted);
	fl_map_deinit(&evidence->children);
	fl_arena_deinit(&evidence->storage);
}
