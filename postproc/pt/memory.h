/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shows libipt the code of one address space at a time, adding each mapping when it is first
 * run. What libipt learns of the code is kept from slice to slice. One thread at a time.
 */
#ifndef FL_PT_MEMORY_H
#define FL_PT_MEMORY_H

#include "pt/code.h"

/* All zeros but for @code to begin with. */
struct fl_pt_memory {
	const struct fl_pt_code *code;
	struct pt_image_section_cache *sections;
	size_t sections_added;
	struct fl_map images; /* by space and @valid_until */

	struct pt_image *image; /* of the space selected, once it has been asked for */
	const struct fl_pt_space *space;
	u64 tsc;
	u64 valid_until; /* when the kernel next changes its own code */
	struct fl_pt_mapping recent; /* what fl_pt_memory_read() found last */
	u64 missed; /* the last address that libipt could not read */
};

void fl_pt_memory_select(struct fl_pt_memory *memory, const struct fl_pt_space *space, u64 tsc);
struct pt_image *fl_pt_memory_image(struct fl_pt_memory *memory);
/* The code at @address, and in *@size how much follows; or NULL. */
const u8 *fl_pt_memory_read(struct fl_pt_memory *memory, u64 address, size_t *size);
/* Forget it all if it has grown large. No decoder may be using an image. */
void fl_pt_memory_trim(struct fl_pt_memory *memory);
void fl_pt_memory_deinit(struct fl_pt_memory *memory);

#endif
