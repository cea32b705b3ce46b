// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/cells.h"

#include "model/copy.h"

_Static_assert(FL_KIND_COUNT <= 16 && FL_WHY_COUNT <= 32, "see fl_cell_key_of()");

bool fl_cells_have_room(const struct fl_cells *cells, const struct fl_operation *fault)
{
	return cells->all.count < FL_MAX_CELLS &&
	       (!cells->recording || cells->recording == fault->origin.recording);
}

struct fl_cell *fl_cells_create(struct fl_cells *cells, const struct fl_operation *fault)
{
	struct fl_cell *cell = fl_arena_alloc(&cells->storage, sizeof(*cell));

	if (!cells->recording) {
		cells->recording = fault->origin.recording;
		cells->slots = fl_calloc(FL_CELL_SLOTS, sizeof(*cells->slots));
	}
	cell->key = fl_cell_key_of(fault);
	cell->example = fl_operation_copy(fault);
	fl_group_note_recording(&cell->group, cells->recording);
	*fl_cells_probe(cells, &cell->key) = cell;
	*fl_vec_push(&cells->all) = cell;
	return cell;
}

void fl_cells_clear(struct fl_cells *cells)
{
	fl_vec_for_each(cell, &cells->all) {
		fl_group_deinit(&(*cell)->group);
		free((*cell)->example);
	}
	fl_vec_deinit(&cells->all);
	fl_arena_deinit(&cells->storage);
	free(cells->slots);
	*cells = (struct fl_cells){};
}
