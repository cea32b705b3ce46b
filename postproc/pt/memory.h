/* SPDX-License-Identifier: GPL-2.0 */
/* The code of one address space at one time, as a decoder sees it. One thread at a time. */
#ifndef FL_PT_MEMORY_H
#define FL_PT_MEMORY_H

#include "pt/code.h"

/* The caller sets @code. Other fields start as zero. */
struct fl_pt_memory {
	const struct fl_pt_code *code;
	const struct fl_perf_space *space;
	u64 tsc;
	u64 valid_until; /* when the kernel next changes its own code */
	struct fl_perf_mapping recent; /* what fl_pt_memory_read() found last */
};

void fl_pt_memory_select(struct fl_pt_memory *memory, const struct fl_perf_space *space, u64 tsc);
/* The code at @address, and in *@size how much follows; or NULL. */
const u8 *fl_pt_memory_read(struct fl_pt_memory *memory, u64 address, size_t *size);

#endif
