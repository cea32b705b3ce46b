/* SPDX-License-Identifier: GPL-2.0 */
/* The large allocations that a recording starts with. */
#ifndef FL_MEMORY_H
#define FL_MEMORY_H

#include <linux/mm.h>
#include <linux/vmalloc.h>

/* Zeroed; free it with vfree(). vmalloc() alone would wake the OOM killer sooner than fail. */
static inline void *fl_alloc_table(size_t count, size_t size, int node)
{
	size_t bytes = array_size(count, size);

	return bytes / PAGE_SIZE < si_mem_available() / 2 ? vzalloc_node(bytes, node) : NULL;
}

#endif
