// SPDX-License-Identifier: GPL-2.0
#include "base/map.h"

#include "base/alloc.h"

u64 fl_hash_bytes(const void *bytes, size_t size)
{
	const u8 *next = bytes;
	u64 words[2] = {};
	u64 hash = size;

	for (; size > sizeof(words); size -= sizeof(words), next += sizeof(words)) {
		memcpy(words, next, sizeof(words));
		hash = fl_hash_pair(words[0] + hash, words[1]);
	}
	/* Overlapping loads of fixed size cover the rest without a call to memcpy(). */
	if (size >= 8) {
		memcpy(&words[0], next, 8);
		memcpy(&words[1], next + size - 8, 8);
	} else if (size >= 4) {
		memcpy(&words[0], next, 4);
		memcpy(&words[1], next + size - 4, 4);
	} else if (size) {
		words[0] = next[0] | next[size / 2] << 8 | next[size - 1] << 16;
	}
	return fl_hash_pair(words[0] + hash, words[1]);
}

static void grow(struct fl_map *map)
{
	struct fl_map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->entries = fl_calloc(map->capacity, sizeof(*map->entries));
	for (size_t i = 0; i < old.capacity; i++) {
		const struct fl_map_entry *entry = &old.entries[i];

		if (entry->value)
			*fl_map_probe(map, entry->key[0], entry->key[1]) = *entry;
	}
	free(old.entries);
}

void fl_map_put(struct fl_map *map, u64 a, u64 b, void *value)
{
	struct fl_map_entry *entry;

	if (map->count >= map->capacity / 2)
		grow(map);
	entry = fl_map_probe(map, a, b);
	map->count += !entry->value;
	*entry = (struct fl_map_entry){ { a, b }, value };
}

void *fl_map_remove(struct fl_map *map, u64 a, u64 b)
{
	size_t mask = map->capacity - 1;
	void *value = fl_map_get(map, a, b);
	size_t hole;

	if (!value)
		return NULL;
	hole = fl_map_probe(map, a, b) - map->entries;
	/* Pull back each later entry whose probe sequence would otherwise stop at the hole. */
	for (size_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
		size_t home = fl_hash_pair(map->entries[i].key[0], map->entries[i].key[1]);

		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].value = NULL;
	map->count--;
	return value;
}

void fl_map_clear(struct fl_map *map)
{
	if (map->count <= map->capacity / 16) {
		fl_map_deinit(map);
		return;
	}
	memset(map->entries, 0, map->capacity * sizeof(*map->entries));
	map->count = 0;
}

void fl_map_deinit(struct fl_map *map)
{
	free(map->entries);
	*map = (struct fl_map){};
}
