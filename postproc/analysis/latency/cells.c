// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/cells.h"

#include "model/copy.h"

void fl_cells_init(struct fl_cells *cells)
{
	*cells = (struct fl_cells){ .slots = fl_calloc(FL_CELL_SLOTS, sizeof(*cells->slots)) };
}

struct fl_cell *fl_cells_create(struct fl_cells *cells, const struct fl_cell_key *key,
				const struct fl_operation *example)
{
	struct fl_cell *cell = fl_arena_alloc(&cells->storage, sizeof(*cell));

	cell->key = *key;
	cell->example = fl_operation_copy(example);
	cell->slot = fl_cells_probe(cells, key);
	*cell->slot = cell;
	fl_group_note_recording(&cell->group, example->origin.recording);
	*fl_vec_push(&cells->all) = cell;
	return cell;
}

void fl_cells_clear(struct fl_cells *cells)
{
	fl_vec_for_each(cell, &cells->all) {
		*(*cell)->slot = NULL;
		fl_group_deinit(&(*cell)->group);
		free((*cell)->example);
	}
	fl_vec_deinit(&cells->all);
	fl_arena_deinit(&cells->storage);
}

void fl_cells_deinit(struct fl_cells *cells)
{
	fl_cells_clear(cells);
	free(cells->slots);
}
