/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Heap memory. Running out ends the program, through fl_out_of_memory(), so nothing here
 * returns NULL. Check a size that comes from a file against a limit before allocating it.
 */
#ifndef FL_BASE_ALLOC_H
#define FL_BASE_ALLOC_H

#include <stdlib.h>
#include <string.h>

#include "base/types.h"

#define FL_ALLOCATOR __attribute__((returns_nonnull, warn_unused_result))

/* A program defines this to say goodbye in its own way. The default aborts. */
void fl_out_of_memory(void) __attribute__((noreturn));

/* For what is made and freed often: glibc's calloc() passes over its cache of small blocks. */
void *fl_malloc(size_t size) FL_ALLOCATOR;
void *fl_calloc(size_t count, size_t size) FL_ALLOCATOR;
void *fl_realloc(void *old, size_t count, size_t size) FL_ALLOCATOR;
char *fl_strdup(const char *text) FL_ALLOCATOR;
char *fl_asprintf(const char *fmt, ...) FL_PRINTF(1, 2) FL_ALLOCATOR;

/* A growable array. All zeros is empty; growing moves the items. */
#define FL_VEC(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

void *fl_vec_grow(void *items, size_t *capacity, size_t wanted, size_t size) FL_ALLOCATOR;

#define fl_vec_reserve(vec, wanted)                                                        \
	do {                                                                               \
		if (unlikely((wanted) > (vec)->capacity))                                  \
			(vec)->items = fl_vec_grow((vec)->items, &(vec)->capacity, wanted, \
						   sizeof(*(vec)->items));                 \
	} while (0)

/* Append one zeroed item, and give its address. */
#define fl_vec_push(vec)                                                       \
	({                                                                     \
		fl_vec_reserve(vec, (vec)->count + 1);                         \
		(typeof((vec)->items))memset(&(vec)->items[(vec)->count++], 0, \
					     sizeof(*(vec)->items));           \
	})

#define fl_vec_for_each(item, vec) \
	for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define fl_vec_sort(vec, compare)                                                          \
	do {                                                                               \
		if ((vec)->count)                                                          \
			qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare); \
	} while (0)

#define fl_vec_deinit(vec)                      \
	do {                                    \
		free((vec)->items);             \
		memset(vec, 0, sizeof(*(vec))); \
	} while (0)

#endif
