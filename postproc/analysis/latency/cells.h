/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Faults that are alike in everything that a summary groups by. Adding a fault to its cell takes
 * one look-up and no name, where adding it to each grouping would take a dozen of both.
 */
#ifndef FL_ANALYSIS_LATENCY_CELLS_H
#define FL_ANALYSIS_LATENCY_CELLS_H

#include "analysis/latency/group.h"

#define FL_MAX_CELLS 4096
#define FL_CELL_SLOTS (4 * FL_MAX_CELLS)

/*
 * It decides the fields host, input, kind, mode, access, region, file, exe, why, cgroup, section,
 * user_stack, caller and dropped_by, with their details; the mapping's advice; and op->loading.
 */
struct fl_cell_key {
	const struct fl_file *file;
	const void *program; /* the executable, or else the task's name */
	const struct fl_user_stack *site;
	const struct fl_user_stack *stack;
	const struct fl_user_stack *drop_stack;
	const char *cgroup;
	const char *section;
	u64 small_fields;
};

struct fl_cell {
	struct fl_cell_key key;
	struct fl_group group;
	struct fl_operation *example; /* a copy of its first fault */
};

/* All zeros is empty. */
struct fl_cells {
	const struct fl_recording *recording; /* of every cell */
	FL_VEC(struct fl_cell *) all;
	struct fl_cell **slots; /* a hash table of FL_CELL_SLOTS; NULL while @recording is */
	struct fl_arena storage;
};

static inline struct fl_cell_key fl_cell_key_of(const struct fl_operation *op)
{
	const struct fl_fault_detail *fault = &op->event->fault;
	const struct fl_task *task = op->origin.task;
	struct fl_cell_key key = {
		.file = fault->file,
		.program = task->exe && task->exe->path ? (const void *)task->exe : task->comm,
		.site = op->site,
		.stack = op->charged_stack,
		.cgroup = task->cgroup,
		.section = op->origin.section,

		.small_fields = fault->kind | fault->mode << 4 | fault->access << 8 |
				fault->region << 12 | op->why << 16 | op->loading << 21 |
				(u32)fault->advice << 24,
	};

	if (op->event->user_stack)
		key.small_fields |= 1ULL << 32;
	if (op->drop) {
		key.drop_stack = op->drop->charged_stack;
		key.small_fields |= (u64)op->drop->advice << 34 | (u64)!op->drop->user_stack << 33;
	}
	return key;
}

/* The slot that has @key's cell, or the empty one where it belongs. */
static inline struct fl_cell **fl_cells_probe(const struct fl_cells *cells,
					      const struct fl_cell_key *key)
{
	u64 hash = fl_hash_pair((uintptr_t)key->file + (uintptr_t)key->site * 3 +
					(uintptr_t)key->drop_stack * 5 + (uintptr_t)key->section,
				(uintptr_t)key->program + (uintptr_t)key->stack * 3 +
					(uintptr_t)key->cgroup + key->small_fields);

	for (;; hash++) {
		struct fl_cell **slot = &cells->slots[hash % FL_CELL_SLOTS];
		const struct fl_cell *cell = *slot;

		if (!cell ||
		    (cell->key.file == key->file && cell->key.program == key->program &&
		     cell->key.site == key->site && cell->key.stack == key->stack &&
		     cell->key.drop_stack == key->drop_stack && cell->key.cgroup == key->cgroup &&
		     cell->key.section == key->section &&
		     cell->key.small_fields == key->small_fields))
			return slot;
	}
}

/* NULL if @fault has no cell yet. */
static inline struct fl_cell *fl_cells_find(const struct fl_cells *cells,
					    const struct fl_operation *fault)
{
	struct fl_cell_key key = fl_cell_key_of(fault);

	return likely(cells->recording == fault->origin.recording) ? *fl_cells_probe(cells, &key) :
								     NULL;
}

/* Whether a cell for @fault can be made without fl_cells_clear(). */
bool fl_cells_have_room(const struct fl_cells *cells, const struct fl_operation *fault);
struct fl_cell *fl_cells_create(struct fl_cells *cells, const struct fl_operation *fault);
/* Free everything, which leaves them empty. */
void fl_cells_clear(struct fl_cells *cells);

#endif
