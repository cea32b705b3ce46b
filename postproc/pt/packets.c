// SPDX-License-Identifier: GPL-2.0
#include "pt/packets.h"

#define OPCODE_EXTENDED 0x02
#define OPCODE_PSB 0x82
#define OPCODE_OVF 0xf3
#define OPCODE_BBP 0x63
#define OPCODE_BEP 0x33
#define OPCODE_CFE 0x13
#define OPCODE_EVD 0x53
#define OPCODE_EXSTOP_IP 0xe2
#define OPCODE_FLAG 0x80 /* BEP, CFE: a FUP follows. BBP: the items have 4 bytes, not 8. */

static const u8 psb_pattern[FL_PT_PSB_SIZE] = { 0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
						0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82 };

size_t fl_pt_find_psb(const u8 *bytes, size_t size)
{
	const u8 *found = size ? memmem(bytes, size, psb_pattern, sizeof(psb_pattern)) : NULL;
	size_t at = found ? (size_t)(found - bytes) : size;

	/* The payload before a PSB can end in the pattern. What comes after cannot begin with it.
	 */
	while (size - at >= FL_PT_PSB_SIZE + 2 && bytes[at + FL_PT_PSB_SIZE] == OPCODE_EXTENDED &&
	       bytes[at + FL_PT_PSB_SIZE + 1] == OPCODE_PSB)
		at += 2;
	return at;
}

size_t fl_pt_segment_size(const u8 *psb, size_t size)
{
	size_t skip = FL_MIN(size, FL_PT_PSB_SIZE);

	return skip + fl_pt_find_psb(psb + skip, size - skip);
}

/* A walk over packets. After next_packet(), @at is where that packet, or the failure, lies. */
struct scan {
	struct pt_packet_decoder *decoder;
	struct pt_packet packet;
	size_t at;
	int status;
};

static struct scan begin_scan(const u8 *bytes, size_t size)
{
	struct pt_config config = { .size = sizeof(config) };
	struct scan scan = {};

	config.begin = (u8 *)bytes;
	config.end = config.begin + size;
	scan.decoder = pt_pkt_alloc_decoder(&config);
	pt_pkt_sync_set(scan.decoder, 0);
	return scan;
}

static bool next_packet(struct scan *scan)
{
	scan->at += FL_MAX(scan->status, 0);
	scan->status = pt_pkt_next(scan->decoder, &scan->packet, sizeof(scan->packet));
	return scan->status > 0;
}

static bool carries_flow(enum pt_packet_type type)
{
	return type == ppt_tnt_8 || type == ppt_tnt_64 || type == ppt_tip || type == ppt_tip_pge ||
	       type == ppt_tip_pgd || type == ppt_ovf;
}

struct fl_pt_sync fl_pt_read_sync(const u8 *psb, size_t size)
{
	struct scan scan = begin_scan(psb, FL_MIN(size, FL_PT_SYNC_ROOM));
	const struct pt_packet *packet = &scan.packet;
	struct fl_pt_sync sync = { .tsc = FL_UNKNOWN };

	while (next_packet(&scan) && !carries_flow(packet->type)) {
		if (packet->type == ppt_psb && scan.at)
			break;
		if (packet->type == ppt_tsc && sync.tsc == FL_UNKNOWN)
			sync.tsc = packet->payload.tsc.tsc;
		if (packet->type == ppt_psbend && !sync.size)
			sync.size = scan.at + scan.status;
		if (packet->type == ppt_fup && !sync.size) {
			sync.tracing = packet->payload.ip.ipc != pt_ipc_suppressed;
			sync.ip = fl_pt_expand_ip(&packet->payload.ip, 0);
		}
	}
	/* Erratum BDM70: a PSB just before tracing starts has a FUP that it should not have. */
	if (!sync.size || (scan.status > 0 && packet->type == ppt_tip_pge))
		sync.tracing = false;
	pt_pkt_free_decoder(scan.decoder);
	return sync;
}

const char *fl_pt_count_name(enum fl_pt_count count)
{
	static const char *const names[FL_PT_COUNT_KINDS] = {
		[FL_PT_PSB] = "psb_packets",	     [FL_PT_TNT] = "tnt_packets",
		[FL_PT_TNT_BITS] = "tnt_bits",	     [FL_PT_TIP] = "tip_packets",
		[FL_PT_TIP_PGE] = "tip_pge_packets", [FL_PT_TIP_PGD] = "tip_pgd_packets",
		[FL_PT_FUP] = "fup_packets",	     [FL_PT_MODE] = "mode_packets",
		[FL_PT_PIP] = "pip_packets",	     [FL_PT_TSC] = "tsc_packets",
		[FL_PT_TMA] = "tma_packets",	     [FL_PT_MTC] = "mtc_packets",
		[FL_PT_CYC] = "cyc_packets",	     [FL_PT_CBR] = "cbr_packets",
		[FL_PT_OVF] = "ovf_packets",	     [FL_PT_OTHER] = "other_packets",
		[FL_PT_BAD] = "bad_packets",
	};

	return names[count];
}

static void count_packet(const struct pt_packet *packet, u64 *counts)
{
	static const struct {
		bool named;
		enum fl_pt_count count;
	} kinds[] = {
		[ppt_psb] = { true, FL_PT_PSB },	 [ppt_tnt_8] = { true, FL_PT_TNT },
		[ppt_tnt_64] = { true, FL_PT_TNT },	 [ppt_tip] = { true, FL_PT_TIP },
		[ppt_tip_pge] = { true, FL_PT_TIP_PGE }, [ppt_tip_pgd] = { true, FL_PT_TIP_PGD },
		[ppt_fup] = { true, FL_PT_FUP },	 [ppt_mode] = { true, FL_PT_MODE },
		[ppt_pip] = { true, FL_PT_PIP },	 [ppt_tsc] = { true, FL_PT_TSC },
		[ppt_tma] = { true, FL_PT_TMA },	 [ppt_mtc] = { true, FL_PT_MTC },
		[ppt_cyc] = { true, FL_PT_CYC },	 [ppt_cbr] = { true, FL_PT_CBR },
		[ppt_ovf] = { true, FL_PT_OVF },
	};
	enum pt_packet_type type = packet->type;

	if (type == ppt_pad || type == ppt_psbend)
		return;
	counts[type < ARRAY_SIZE(kinds) && kinds[type].named ? kinds[type].count : FL_PT_OTHER]++;
	if (type == ppt_tnt_8 || type == ppt_tnt_64)
		counts[FL_PT_TNT_BITS] += packet->payload.tnt.bit_size;
}

size_t fl_pt_count_packets(const u8 *psb, size_t size, bool may_be_cut,
			   u64 counts[FL_PT_COUNT_KINDS])
{
	struct scan scan = begin_scan(psb, size);

	while (next_packet(&scan))
		count_packet(&scan.packet, counts);
	pt_pkt_free_decoder(scan.decoder);
	if (scan.status == -pte_eos && (may_be_cut || scan.at == size))
		return size;
	counts[FL_PT_BAD]++;
	return scan.at;
}

size_t fl_pt_find_overflow(const u8 *psb, size_t size, size_t from)
{
	const u8 pattern[] = { OPCODE_EXTENDED, OPCODE_OVF };
	struct scan scan;

	if (from >= size || !memmem(psb + from, size - from, pattern, sizeof(pattern)))
		return size;
	scan = begin_scan(psb + from, size - from);
	while (next_packet(&scan) && scan.packet.type != ppt_ovf)
		;
	pt_pkt_free_decoder(scan.decoder);
	return scan.status > 0 ? from + scan.at : size;
}

/* A packet that libipt 2.0 does not know. */
struct foreign {
	size_t size; /* 0 if the packet is not one of those */
	bool owns_fup; /* the FUP after it says where it happened, and is no branch */
};

/* *@item_size is that of the PEBS items that may come next, which look like TNTs; or 0. */
static struct foreign read_foreign(const u8 *at, size_t left, size_t *item_size)
{
	if (*item_size && (at[0] & 7) == 4)
		return (struct foreign){ .size = 1 + *item_size };
	if (left < 2 || at[0] != OPCODE_EXTENDED)
		return (struct foreign){};
	if (at[1] == OPCODE_BBP && left >= 3) {
		*item_size = at[2] & OPCODE_FLAG ? 4 : 8;
		return (struct foreign){ .size = 3 };
	}
	if ((at[1] & ~OPCODE_FLAG) == OPCODE_BEP) {
		*item_size = 0;
		return (struct foreign){ 2, at[1] & OPCODE_FLAG };
	}
	if (at[1] == OPCODE_CFE && left >= 4)
		return (struct foreign){ 4, at[2] & OPCODE_FLAG };
	return (struct foreign){ .size = at[1] == OPCODE_EVD ? 11 : 0 };
}

/* The FUP must stay, as later IPs are relative to it. An EXSTOP takes it with no other effect. */
static void blank(u8 *at, struct foreign packet)
{
	memset(at, 0, packet.size);
	if (packet.owns_fup) {
		at[0] = OPCODE_EXTENDED;
		at[1] = OPCODE_EXSTOP_IP;
	}
}

void fl_pt_blank_foreign_packets(u8 *psb, size_t size)
{
	struct scan scan = begin_scan(psb, size);
	const struct pt_packet *packet = &scan.packet;
	bool fup_is_state = false; /* in a PSB's header, or after an overflow */
	size_t item_size = 0;
	u8 *mode = NULL;

	while (scan.at + scan.status < size) {
		size_t at = scan.at + scan.status;
		struct foreign foreign = read_foreign(psb + at, size - at, &item_size);

		if (foreign.size && foreign.size <= size - at)
			blank(psb + at, foreign);
		if (!next_packet(&scan))
			break;
		if (packet->type == ppt_pad)
			continue;
		/* Event Trace reports each change of the interrupt flag as MODE.Exec and FUP. */
		if (packet->type == ppt_fup && mode && !fup_is_state)
			blank(mode, (struct foreign){ 2, true });
		mode = packet->type == ppt_mode && packet->payload.mode.leaf == pt_mol_exec ?
			       psb + at :
			       NULL;
		if (packet->type == ppt_psb || packet->type == ppt_ovf)
			fup_is_state = true;
		else if (packet->type == ppt_psbend || packet->type == ppt_fup ||
			 carries_flow(packet->type))
			fup_is_state = false;
		if (carries_flow(packet->type))
			item_size = 0;
	}
	pt_pkt_free_decoder(scan.decoder);
}
