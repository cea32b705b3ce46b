// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"

#include "base/arena.h"
#include "base/map.h"

static struct fl_arena storage;
static struct fl_map strings;

const char *fl_intern_bytes(const char *text, size_t size)
{
	/* Two strings with one hash and length take consecutive keys. */
	for (u64 hash = fl_hash_bytes(text, size);; hash++) {
		char *known = fl_map_get(&strings, hash, size);

		if (!known) {
			known = fl_arena_copy(&storage, text, size);
			fl_map_put(&strings, hash, size, known);
			return known;
		}
		if (!size || !memcmp(known, text, size))
			return known;
	}
}
