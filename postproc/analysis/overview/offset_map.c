// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/offset_map.h"

static void double_rows(struct fl_offset_map *map)
{
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++) {
		struct fl_offset_cell *cells = map->columns[slot];

		for (u32 row = 1; cells && row < map->rows; row++) {
			cells[row / 2].faults += cells[row].faults;
			cells[row / 2].misses += cells[row].misses;
			cells[row / 2].read_bytes += cells[row].read_bytes;
			cells[row] = (struct fl_offset_cell){};
		}
	}
	map->rows = (map->rows + 1) / 2;
	map->doublings++;
}

/* The cells of @slot, with rows wide enough to reach @offset of @file. */
static struct fl_offset_cell *column_reaching(struct fl_offset_map *map, u32 slot,
					      const struct fl_file *file, u64 offset)
{
	while (offset / fl_offset_row_bytes(map) >= FL_OFFSET_ROWS)
		double_rows(map);
	map->rows = FL_MAX(map->rows, offset / fl_offset_row_bytes(map) + 1);
	if (file->size != FL_UNKNOWN)
		map->file_size = FL_MAX(map->file_size, file->size);
	if (!map->columns[slot])
		map->columns[slot] = fl_calloc(FL_OFFSET_ROWS, sizeof(*map->columns[slot]));
	return map->columns[slot];
}

void fl_offset_map_add_fault(struct fl_offset_map *map, u32 slot,
			     const struct fl_fault_detail *fault)
{
	struct fl_offset_cell *cell = column_reaching(map, slot, fault->file, fault->offset);

	cell += fault->offset / fl_offset_row_bytes(map);
	cell->faults++;
	cell->misses += fault->kind == FL_KIND_FILE_IO;
}

void fl_offset_map_add_fill(struct fl_offset_map *map, u32 slot, const struct fl_fill_event *fill)
{
	u64 end = fl_add_saturating(fill->offset, fill->length);
	struct fl_offset_cell *cells;
	u64 row_bytes;

	if (end == fill->offset)
		return;
	cells = column_reaching(map, slot, fill->file, end - 1);
	row_bytes = fl_offset_row_bytes(map);
	for (u64 offset = fill->offset; offset < end;) {
		u64 bytes = FL_MIN(end - offset, row_bytes - offset % row_bytes);

		cells[offset / row_bytes].read_bytes += bytes;
		offset += bytes;
	}
}

size_t fl_offset_map_cells(const struct fl_offset_map *map)
{
	size_t count = 0;

	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++) {
		const struct fl_offset_cell *cells = map->columns[slot];

		for (u32 row = 0; cells && row < map->rows; row++)
			count += cells[row].faults || cells[row].read_bytes;
	}
	return count;
}

void fl_offset_map_deinit(struct fl_offset_map *map)
{
	for (u32 slot = 0; slot < FL_MAX_SLOTS; slot++)
		free(map->columns[slot]);
}
