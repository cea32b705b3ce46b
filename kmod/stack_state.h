/* SPDX-License-Identifier: GPL-2.0 */
/* What one CPU keeps for user stacks. Only that CPU uses it, with interrupts off. */
#ifndef FL_STACK_STATE_H
#define FL_STACK_STATE_H

#include <faultline/stacks.h>

#include "draw.h"

#define FL_KNOWN_CODE_MAPS 16

struct fl_stack_state {
	struct fl_draw faults;
	struct fl_draw operations;
	u64 budget_granted; /* what brief faults may spend, before @faults has to hear of it */
	u64 stacks_spent_until; /* these two are the allowances */
	u64 code_maps_spent_until;
	u32 words_written; /* for the stack that is being taken */
	u64 next_reset; /* a page's sequence number. A flush clears it, from any CPU */
	u32 used_image_pages; /* a bit for each page of the image that may not be zeros */
	u64 code_maps[FL_KNOWN_CODE_MAPS]; /* written since the reset, by hash */
	u64 registers[FL_REGISTER_IP]; /* of the latest stack */
	u64 registers_page; /* 1 + the sequence number of its page */
};

/* Words of a page, from @first up to but not including @end. */
struct fl_word_run {
	u16 first;
	u16 end;
};

/* A run ends at this many unchanged words. Fewer cost less to copy than another record would. */
#define FL_RUN_GAP 3
#define FL_MAX_WORD_RUNS (PAGE_SIZE / sizeof(u64) / (FL_RUN_GAP + 1) + 1)

#endif
