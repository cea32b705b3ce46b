/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Faults that are alike in most of what a summary groups by. Adding a fault to its cell takes one
 * look-up, where adding it to each grouping would take a dozen.
 */
#ifndef FL_ANALYSIS_LATENCY_CELLS_H
#define FL_ANALYSIS_LATENCY_CELLS_H

#include "analysis/latency/group.h"
#include "model/callers.h"

#define FL_MAX_CELLS 16384
#define FL_CELL_SLOTS (2 * FL_MAX_CELLS)

/*
 * It decides the fields host, input, kind, exe, why, cgroup and section; caller and
 * dropped_by with their details; and the mapping's advice and the drop's.
 */
struct fl_cell_key {
	const void *program; /* the executable, or else the task's name */
	const char *cgroup;
	const char *section;
	u64 small_fields;
	u64 dropper;
	u64 caller; /* 0 in cells that do not tell callers apart */
};

struct fl_cell {
	struct fl_cell_key key;
	struct fl_group group;
	struct fl_operation *example; /* a copy of its first fault */
	struct fl_cell **slot;
};

/* Cells of one recording. */
struct fl_cells {
	FL_VEC(struct fl_cell *) all;
	struct fl_cell **slots; /* a hash table of FL_CELL_SLOTS */
	struct fl_arena storage;
};

/* One word for a function and a line in it, and for how they came to be known. Never 0. */
static inline u64 fl_cell_code(const struct fl_location *code, bool exact, bool own_stack)
{
	u64 place = code ? (u64)(code->frame.function->id + 1) << 32 | code->line << 3 : 0;

	return place | exact << 2 | own_stack << 1 | 1;
}

static FL_ALWAYS_INLINE struct fl_cell_key fl_cell_key_of(const struct fl_operation *op)
{
	const struct fl_fault_detail *fault = &op->event->fault;
	const struct fl_task *task = op->origin.task;
	struct fl_cell_key key = {
		.program = task->exe && task->exe->path ? (const void *)task->exe : task->comm,
		.cgroup = task->cgroup,
		.section = op->origin.section,
		.small_fields = fault->kind + FL_KIND_COUNT * op->why + (fault->advice << 16),
	};

	if (op->charged_stack) {
		const struct fl_location *exact = fl_exact_caller(op);

		key.caller = fl_cell_code(exact ?: fl_charged_caller(op), exact,
					  op->event->user_stack);
	}
	if (unlikely(op->drop)) {
		key.dropper = fl_cell_code(fl_charged_dropper(op), op->drop->user_stack, false);
		key.small_fields |= (u64)op->drop->advice << 32;
	}
	return key;
}

/* The slot that has @key's cell, or the empty one where it belongs. */
static inline struct fl_cell **fl_cells_probe(const struct fl_cells *cells,
					      const struct fl_cell_key *key)
{
	u64 sum = (uintptr_t)key->program + (uintptr_t)key->cgroup + (uintptr_t)key->section +
		  key->small_fields + key->dropper * 3 + key->caller;
	u64 hash = fl_hash_pair(sum, 0);

	for (;; hash++) {
		struct fl_cell **slot = &cells->slots[hash % FL_CELL_SLOTS];
		const struct fl_cell *cell = *slot;

		if (!cell ||
		    (cell->key.caller == key->caller && cell->key.program == key->program &&
		     cell->key.small_fields == key->small_fields &&
		     cell->key.dropper == key->dropper && cell->key.cgroup == key->cgroup &&
		     cell->key.section == key->section))
			return slot;
	}
}

void fl_cells_init(struct fl_cells *cells);
/* @key has no cell yet, and there are fewer than FL_MAX_CELLS. */
struct fl_cell *fl_cells_create(struct fl_cells *cells, const struct fl_cell_key *key,
				const struct fl_operation *example);
void fl_cells_clear(struct fl_cells *cells);
void fl_cells_deinit(struct fl_cells *cells);

#endif
