/* SPDX-License-Identifier: GPL-2.0 */
/* The trace from one PSB to the next: the least that can be decoded alone. */
#ifndef FL_PT_SEGMENT_H
#define FL_PT_SEGMENT_H

#include "pt/packets.h"

struct fl_pt_segment {
	const u8 *bytes;
	size_t size;
	u64 position; /* in its stream */
	struct fl_pt_sync start;
	struct fl_pt_sync end; /* the next segment's start, which says how far the code ran */
};

#endif
