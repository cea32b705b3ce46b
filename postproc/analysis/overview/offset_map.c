// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/offset_map.h"

#define PAGE_SHIFT 12

struct fl_offset_map *fl_offset_map_create(void)
{
	struct fl_offset_map *map = fl_calloc(1, sizeof(*map));

	map->row_shift = PAGE_SHIFT;
	return map;
}

static void double_rows(struct fl_offset_map *map)
{
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++) {
		for (u32 row = 1; row < map->rows; row++) {
			struct fl_offset_cell *cells = map->cells[slot];

			cells[row / 2].faults += cells[row].faults;
			cells[row / 2].reads += cells[row].reads;
			cells[row] = (struct fl_offset_cell){};
		}
	}
	map->rows = (map->rows + 1) / 2;
	map->row_shift++;
}

void fl_offset_map_add(struct fl_offset_map *map, u32 slot, const struct fl_op_event *fault)
{
	u32 row;

	while (fault->fault.offset >> map->row_shift >= FL_OFFSET_ROWS)
		double_rows(map);
	row = fault->fault.offset >> map->row_shift;
	map->rows = FL_MAX(map->rows, row + 1);
	map->cells[slot][row].faults++;
	map->cells[slot][row].reads += fault->fault.kind == FL_KIND_FILE_IO;
	if (fault->fault.file->size != FL_UNKNOWN)
		map->file_size = FL_MAX(map->file_size, fault->fault.file->size);
}
