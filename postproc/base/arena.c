// SPDX-License-Identifier: GPL-2.0
#include "base/arena.h"

/* Blocks double in size, since each of hundreds of inputs has several arenas that stay small. */
#define FIRST_BLOCK_SIZE ((size_t)2 << 10)
#define LARGEST_BLOCK_SIZE ((size_t)64 << 10)

struct fl_arena_block {
	struct fl_arena_block *older;
	size_t size;
	char bytes[];
};

void *fl_arena_alloc(struct fl_arena *arena, size_t size)
{
	char *memory;

	size = (size + 7) & ~(size_t)7;
	if (size > arena->room || !arena->blocks) {
		size_t usual = arena->blocks ? FL_MIN(2 * arena->blocks->size, LARGEST_BLOCK_SIZE) :
					       FIRST_BLOCK_SIZE;
		size_t room = FL_MAX(size, usual);
		struct fl_arena_block *block = fl_calloc(1, sizeof(*block) + room);

		block->size = room;
		block->older = arena->blocks;
		*arena = (struct fl_arena){ .blocks = block, .next = block->bytes, .room = room };
	}
	memory = arena->next;
	arena->next += size;
	arena->room -= size;
	return memory;
}

void *fl_arena_copy(struct fl_arena *arena, const void *bytes, size_t size)
{
	void *copy = fl_arena_alloc(arena, size + 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

void fl_arena_deinit(struct fl_arena *arena)
{
	while (arena->blocks) {
		struct fl_arena_block *block = arena->blocks;

		arena->blocks = block->older;
		free(block);
	}
	*arena = (struct fl_arena){};
}
