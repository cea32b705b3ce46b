// SPDX-License-Identifier: GPL-2.0
#include "dump/user_code_maps.h"

static size_t ranges_starting_by(const struct fl_code_map *map, u64 address)
{
	size_t low = 0, high = map->ranges.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (map->ranges.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_range(struct fl_code_map *map, const struct fl_code_range *range)
{
	size_t index = ranges_starting_by(map, range->start);
	size_t later = map->ranges.count - index;

	if (map->ranges.count == FL_MAX_CODE_RANGES ||
	    (index && map->ranges.items[index - 1].start == range->start))
		return;
	fl_vec_push(&map->ranges);
	memmove(&map->ranges.items[index + 1], &map->ranges.items[index], later * sizeof(*range));
	map->ranges.items[index] = *range;
}

void fl_code_maps_add(struct fl_code_maps *maps, struct fl_cursor record)
{
	struct fl_rec_code_map piece;
	struct fl_code_range range;
	struct fl_code_map *map;

	if (!fl_cursor_peek(&record, &piece) || piece.range_size < sizeof(range) ||
	    piece.fields_size < sizeof(piece) || !fl_cursor_take(&record, piece.fields_size))
		return;
	map = fl_map_get(&maps->by_id, piece.id, 0);
	if (!map) {
		map = fl_calloc(1, sizeof(*map));
		map->id = piece.id;
		fl_map_put(&maps->by_id, piece.id, 0, map);
	}
	map->is_recent = true;
	while (fl_cursor_peek(&record, &range) && fl_cursor_take(&record, piece.range_size))
		add_range(map, &range);
}

const struct fl_code_map *fl_code_maps_get(struct fl_code_maps *maps, u64 id)
{
	struct fl_code_map *map = fl_map_get(&maps->by_id, id, 0);

	if (map)
		map->is_recent = true;
	return map;
}

const struct fl_code_range *fl_code_map_find(const struct fl_code_map *map, u64 address)
{
	size_t count = map ? ranges_starting_by(map, address) : 0;

	return count && address < map->ranges.items[count - 1].end ? &map->ranges.items[count - 1] :
								     NULL;
}

static void destroy(struct fl_code_map *map)
{
	fl_vec_deinit(&map->ranges);
	free(map);
}

void fl_code_maps_forget(struct fl_code_maps *maps)
{
	struct fl_map kept = {};
	struct fl_code_map *map;

	fl_map_for_each(map, &maps->by_id) {
		if (map->is_recent) {
			map->is_recent = false;
			fl_map_put(&kept, map->id, 0, map);
		} else {
			destroy(map);
		}
	}
	fl_map_deinit(&maps->by_id);
	maps->by_id = kept;
}

void fl_code_maps_deinit(struct fl_code_maps *maps)
{
	struct fl_code_map *map;

	fl_map_for_each(map, &maps->by_id)
		destroy(map);
	fl_map_deinit(&maps->by_id);
}
