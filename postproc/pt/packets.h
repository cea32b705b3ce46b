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

/* Under erratum SKZ84, a TMA in a guest has reserved bits set, and one stray byte after it. */
static inline bool fl_pt_tma_is_corrupt(const u8 *tma)
{
	return tma[4] || tma[6] > 1;
}

/* What a sync point says. */
struct fl_pt_sync {
	u64 tsc; /* the low 56 bits, or FL_UNKNOWN */
	bool tracing; /* it falls in the middle of traced code */
	u64 ip; /* if @tracing */
	size_t size; /* from the PSB to the end of PSBEND; 0 if that is missing */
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

/* The size of the whole packets at @bytes that are only padding and time. */
size_t fl_pt_skip_timing(const u8 *bytes, size_t size);

/* What a walk over one segment's packets found. */
struct fl_pt_survey {
	size_t good_size; /* up to the first packet that is bad or cut off */
	bool bad;
	size_t overflows;
};

/*
 * Overwrite with padding the packets of PEBS, Event Trace, triggers and power states. They say
 * nothing of the flow, and libipt 2.0 would take them for errors or for branches.
 */
struct fl_pt_survey fl_pt_blank_asides(u8 *psb, size_t size);

#endif
