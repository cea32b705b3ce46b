/* SPDX-License-Identifier: GPL-2.0 */
/* Many small allocations that are freed together. */
#ifndef FL_BASE_ARENA_H
#define FL_BASE_ARENA_H

#include "base/alloc.h"

/* All zeros is empty. */
struct fl_arena {
	struct fl_arena_block *blocks;
	char *next;
	size_t room;
};

/* Zeroed, aligned to 8 bytes, and never moved. */
void *fl_arena_alloc(struct fl_arena *arena, size_t size) FL_ALLOCATOR;
/* The copy is followed by a NUL. */
void *fl_arena_copy(struct fl_arena *arena, const void *bytes, size_t size) FL_ALLOCATOR;
void fl_arena_deinit(struct fl_arena *arena);

#endif
