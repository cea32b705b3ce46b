// SPDX-License-Identifier: GPL-2.0
#include "pt/packets.h"

/* The SDM's encodings: of a first byte, and then of what follows OPCODE_EXTENDED. */
#define OPCODE_TRIG 0xd9
#define OPCODE_EXTENDED 0x02
#define OPCODE_PSB 0x82
#define OPCODE_BBP 0x63
#define OPCODE_BEP 0x33
#define OPCODE_CFE 0x13
#define OPCODE_EVD 0x53
#define OPCODE_TMA 0x73
#define OPCODE_MWAIT 0xc2
#define OPCODE_PWRE 0x22
#define OPCODE_PWRX 0xa2
#define OPCODE_EXSTOP_IP 0xe2

#define FUP_FOLLOWS 0x80 /* in BEP, CFE and TRIG */
#define BBP_SHORT_ITEMS 0x80
#define TRIG_HAS_COUNT 0x40

static const u8 psb_pattern[FL_PT_PSB_SIZE] = { 0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
						0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82 };

size_t fl_pt_find_psb(const u8 *bytes, size_t size)
{
	const u8 *found = size ? memmem(bytes, size, psb_pattern, sizeof(psb_pattern)) : NULL;
	size_t at = found ? (size_t)(found - bytes) : size;

	/* The packet before a PSB can end in its two bytes. The one after cannot begin so. */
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

/*
 * A packet that says nothing of the flow, and that some libipt would take for an error or a branch:
 * those of PEBS, Event Trace, triggers and power states, and a TMA that is corrupt.
 */
struct aside {
	size_t size; /* 0 if the packet is not one */
	bool owns_fup; /* the FUP after it says where it happened, and is no branch */
};

/* A walk over packets. After next_packet(), @at is where that packet, or the failure, lies. */
struct scan {
	struct pt_packet_decoder *decoder;
	const u8 *bytes;
	size_t size;
	struct pt_packet packet; /* ppt_unknown for an aside */
	struct aside aside;
	size_t pebs_item_size; /* inside a PEBS block, whose items look like TNTs; or else 0 */
	size_t at;
	int status;
};

static struct scan begin_scan(const u8 *bytes, size_t size)
{
	struct pt_config config = { .size = sizeof(config) };
	struct scan scan = { .bytes = bytes, .size = size };

	config.begin = (u8 *)bytes;
	config.end = config.begin + size;
	scan.decoder = pt_pkt_alloc_decoder(&config);
	pt_pkt_sync_set(scan.decoder, 0);
	return scan;
}

static struct aside read_aside(struct scan *scan)
{
	u8 op[7] = {};

	for (size_t i = 0; i < FL_MIN(scan->size - scan->at, sizeof(op)); i++)
		op[i] = scan->bytes[scan->at + i];
	if (scan->pebs_item_size && (op[0] & 7) == 4)
		return (struct aside){ .size = 1 + scan->pebs_item_size };
	if (op[0] == OPCODE_TRIG)
		return (struct aside){ op[1] & TRIG_HAS_COUNT ? 5 : 3, op[1] & FUP_FOLLOWS };
	switch (op[0] == OPCODE_EXTENDED ? op[1] : 0) {
	case OPCODE_BBP:
		scan->pebs_item_size = op[2] & BBP_SHORT_ITEMS ? 4 : 8;
		return (struct aside){ .size = 3 };
	case OPCODE_BEP:
	case OPCODE_BEP | FUP_FOLLOWS:
		scan->pebs_item_size = 0;
		return (struct aside){ 2, op[1] & FUP_FOLLOWS };
	case OPCODE_CFE:
		return (struct aside){ 4, op[2] & FUP_FOLLOWS };
	case OPCODE_EVD:
		return (struct aside){ .size = 11 };
	case OPCODE_TMA:
		return (struct aside){ .size = fl_pt_tma_is_corrupt(op) ? 8 : 0 };
	case OPCODE_MWAIT:
		return (struct aside){ .size = 10 };
	case OPCODE_PWRE:
		return (struct aside){ .size = 4 };
	case OPCODE_PWRX:
		return (struct aside){ .size = 7 };
	default:
		return (struct aside){};
	}
}

static bool carries_flow(enum pt_packet_type type)
{
	return type == ppt_tnt_8 || type == ppt_tnt_64 || type == ppt_tip || type == ppt_tip_pge ||
	       type == ppt_tip_pgd || type == ppt_ovf;
}

static bool only_tells_time(enum pt_packet_type type)
{
	return type == ppt_pad || type == ppt_tsc || type == ppt_tma || type == ppt_mtc ||
	       type == ppt_cyc || type == ppt_cbr;
}

static bool next_packet(struct scan *scan)
{
	scan->at += FL_MAX(scan->status, 0);
	scan->aside = read_aside(scan);
	if (scan->aside.size) {
		scan->packet.type = ppt_unknown;
		scan->status = pt_pkt_sync_set(scan->decoder, scan->at + scan->aside.size) < 0 ?
				       -pte_eos :
				       (int)scan->aside.size;
	} else {
		scan->status = pt_pkt_next(scan->decoder, &scan->packet, sizeof(scan->packet));
		if (carries_flow(scan->packet.type))
			scan->pebs_item_size = 0;
	}
	return scan->status > 0;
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

size_t fl_pt_skip_timing(const u8 *bytes, size_t size)
{
	struct scan scan = begin_scan(bytes, size);

	while (next_packet(&scan) && only_tells_time(scan.packet.type))
		;
	pt_pkt_free_decoder(scan.decoder);
	return scan.at;
}

/* The FUP must stay, as later IPs are relative to it. An EXSTOP takes it with no other effect. */
static void blank(u8 *at, struct aside packet)
{
	memset(at, 0, packet.size);
	if (packet.owns_fup) {
		at[0] = OPCODE_EXTENDED;
		at[1] = OPCODE_EXSTOP_IP;
	}
}

struct fl_pt_survey fl_pt_blank_asides(u8 *psb, size_t size)
{
	struct scan scan = begin_scan(psb, size);
	const struct pt_packet *packet = &scan.packet;
	bool fup_is_state = false; /* in a PSB's header, or after an overflow */
	size_t overflows = 0;
	u8 *mode = NULL; /* a MODE.Exec that nothing has followed yet */

	while (next_packet(&scan)) {
		if (only_tells_time(packet->type))
			continue;
		if (scan.aside.size)
			blank(psb + scan.at, scan.aside);
		/* Event Trace reports each change of the interrupt flag as MODE.Exec and FUP. */
		if (packet->type == ppt_fup && mode && !fup_is_state)
			blank(mode, (struct aside){ 2, true });
		mode = packet->type == ppt_mode && packet->payload.mode.leaf == pt_mol_exec ?
			       psb + scan.at :
			       NULL;
		overflows += packet->type == ppt_ovf;
		if (packet->type == ppt_psb || packet->type == ppt_ovf)
			fup_is_state = true;
		else if (packet->type == ppt_psbend || packet->type == ppt_fup ||
			 carries_flow(packet->type))
			fup_is_state = false;
	}
	pt_pkt_free_decoder(scan.decoder);
	return (struct fl_pt_survey){ scan.at, scan.status != -pte_eos, overflows };
}
