/* SPDX-License-Identifier: GPL-2.0 */
/* Intel PT as packets: what can be learnt from a trace without the code that it ran. */
#ifndef FL_PT_PACKETS_H
#define FL_PT_PACKETS_H

#include <intel-pt.h>

#include "base/types.h"

#define FL_PT_PSB_SIZE 16
/* Enough for a PSB, the state that follows it, and the packet after that. */
#define FL_PT_SYNC_ROOM 512

/* The offset of the first PSB, or @size. */
size_t fl_pt_find_psb(const u8 *bytes, size_t size);
/* From @psb to the next PSB, or to the end. */
size_t fl_pt_segment_size(const u8 *psb, size_t size);

/* An IP packet gives only the bytes that differ from the @last one's, which is 0 after a PSB. */
static inline u64 fl_pt_expand_ip(const struct pt_packet_ip *packet, u64 last)
{
	switch (packet->ipc) {
	case pt_ipc_suppressed:
		return last;
	case pt_ipc_update_16:
		return last >> 16 << 16 | packet->ip;
	case pt_ipc_update_32:
		return last >> 32 << 32 | packet->ip;
	case pt_ipc_update_48:
		return last >> 48 << 48 | packet->ip;
	case pt_ipc_sext_48:
		return (s64)(packet->ip << 16) >> 16;
	default:
		return packet->ip;
	}
}

/* What a sync point says. */
struct fl_pt_sync {
	u64 tsc; /* the low 56 bits, or FL_UNKNOWN */
	bool tracing; /* it falls in the middle of traced code */
	u64 ip; /* if @tracing */
	size_t size; /* from the PSB to the end of PSBEND, if @tracing */
};

struct fl_pt_sync fl_pt_read_sync(const u8 *psb, size_t size);

/* The whole TSC that has these low 56 bits and is nearest to @reference. */
static inline u64 fl_pt_widen_tsc(u64 low, u64 reference)
{
	s64 ahead = (s64)((low - reference) << 8) >> 8;

	return ahead < 0 && (u64)-ahead > reference ? low : reference + ahead;
}

enum fl_pt_count {
	FL_PT_PSB,
	FL_PT_TNT,
	FL_PT_TNT_BITS,
	FL_PT_TIP,
	FL_PT_TIP_PGE,
	FL_PT_TIP_PGD,
	FL_PT_FUP,
	FL_PT_MODE,
	FL_PT_PIP,
	FL_PT_TSC,
	FL_PT_TMA,
	FL_PT_MTC,
	FL_PT_CYC,
	FL_PT_CBR,
	FL_PT_OVF,
	FL_PT_OTHER,
	FL_PT_BAD,
	FL_PT_COUNT_KINDS
};

/* "psb_packets", "tnt_bits"... */
const char *fl_pt_count_name(enum fl_pt_count count);

/*
 * Add up the packets from one PSB to the next. Counting stops at a bad packet, whose offset is
 * returned; otherwise @size is. @may_be_cut says that the last packet need not be whole.
 */
size_t fl_pt_count_packets(const u8 *psb, size_t size, bool may_be_cut,
			   u64 counts[FL_PT_COUNT_KINDS]);

/*
 * Overwrite with padding the packets of PEBS-via-PT and Event Trace. They say nothing of the flow,
 * and libipt 2.0 would take them for errors or for branches.
 */
void fl_pt_blank_foreign_packets(u8 *psb, size_t size);

/* The offset of the first OVF at or after @from, or @size. */
size_t fl_pt_find_overflow(const u8 *psb, size_t size, size_t from);

#endif
