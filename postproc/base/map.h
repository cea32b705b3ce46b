/* SPDX-License-Identifier: GPL-2.0 */
/* A hash map from a pair of integers, or interned pointers, to a pointer. */
#ifndef FL_BASE_MAP_H
#define FL_BASE_MAP_H

#include "base/types.h"

struct fl_map_entry {
	u64 key[2];
	void *value; /* NULL marks a free entry */
};

/* All zeros is empty. The values belong to the caller. */
struct fl_map {
	struct fl_map_entry *entries;
	size_t capacity; /* zero, or a power of two */
	size_t count;
};

static inline u64 fl_hash_pair(u64 a, u64 b)
{
	unsigned __int128 product = (unsigned __int128)(a ^ 0x9e3779b97f4a7c15ULL) *
				    (b ^ 0xd6e8feb86659fd93ULL);

	return (u64)product ^ (u64)(product >> 64);
}

u64 fl_hash_bytes(const void *bytes, size_t size);

/* The entry that holds the key, or the free one where it belongs. Needs a capacity. */
static inline struct fl_map_entry *fl_map_probe(const struct fl_map *map, u64 a, u64 b)
{
	for (size_t i = fl_hash_pair(a, b);; i++) {
		struct fl_map_entry *entry = &map->entries[i & (map->capacity - 1)];

		if (!entry->value || (entry->key[0] == a && entry->key[1] == b))
			return entry;
	}
}

/* NULL if the key is absent. Pass 0 for @b where one integer is key enough. */
static inline void *fl_map_get(const struct fl_map *map, u64 a, u64 b)
{
	return map->capacity ? fl_map_probe(map, a, b)->value : NULL;
}

/* Add or replace. @value must not be NULL. */
void fl_map_put(struct fl_map *map, u64 a, u64 b, void *value);
/* Gives the value that was removed, or NULL. */
void *fl_map_remove(struct fl_map *map, u64 a, u64 b);
/* Empty it, for about as many entries again. The cost is in proportion to those that it had. */
void fl_map_clear(struct fl_map *map);
void fl_map_deinit(struct fl_map *map);

/* Visits each value, in no useful order. The map must not change meanwhile. */
#define fl_map_for_each(item, map)                                           \
	for (size_t map_index = 0; map_index < (map)->capacity; map_index++) \
		if (((item) = (map)->entries[map_index].value))

#endif
