// SPDX-License-Identifier: GPL-2.0
/* Parsed here, and not by libipt, as this loop sees every packet of a trace. */
#include "pt/items.h"

#include "base/alloc.h"

/* Items take up to 24 times the room of their packets. */
#define MAX_SEGMENT (2U << 20)
#define MAX_PACKET 16
#define RATIO_SHIFT 16

/* The SDM's encodings: of a first byte, or of what follows EXTENDED. */
enum {
	PAD = 0x00,
	EXTENDED = 0x02,
	TSC = 0x19,
	MTC = 0x59,
	MODE = 0x99,
	TRIG = 0xd9,
	IP_MASK = 0x1f,
	IP_SHIFT = 5,
	TIP_PGD = 0x01,
	TIP = 0x0d,
	TIP_PGE = 0x11,
	FUP = 0x1d,

	CBR = 0x03,
	PSBEND = 0x23,
	PIP = 0x43,
	TMA = 0x73,
	LONG_TNT = 0xa3,
	VMCS = 0xc8,
	OVF = 0xf3,

	MODE_MASK = 0xe3,
	MODE_64_BIT = 0x01,
	MODE_NO_TRANSACTION = 0x20,
};

/* What a packet's reader returns, if not the packet's size. */
enum { UNUSUAL = 0, BAD = -1 };

struct parser {
	const struct pt_config *config;
	struct fl_pt_items *items;
	u64 last_ip;
	bool in_header;
	bool tracing;
	bool after_overflow;
	bool after_mode; /* no packet with an address has followed the last MODE.Exec */

	u64 tsc;
	u64 crystal_base; /* the TSC, @crystal_ticks before the crystal clock read @crystal */
	u64 crystal_ticks;
	u32 crystal;
	u32 crystal_mask; /* its bits that are known; 0 for none */
	u64 cycles_base; /* the TSC that @cycles count from */
	u64 cycles;
	u64 ticks_per_cycle; /* shifted by RATIO_SHIFT; 0 if unknown */
	size_t offset; /* of the packet being read */
	size_t after_cycles; /* of the packet that the last CYC gave the time of; 0 for none */
};

static inline u64 load(const u8 *at, unsigned int size)
{
	u64 value;

	memcpy(&value, at, sizeof(value));
	return value & UINT64_MAX >> (64 - 8 * size);
}

static inline void add(struct parser *parser, enum fl_pt_item_type type, u64 value, u8 bits)
{
	parser->items->items[parser->items->count++] = (struct fl_pt_item){ value, parser->tsc,
									    type, bits };
}

/* @payload has a set bit above the others. */
static inline int add_bits(struct parser *parser, u64 payload, int size)
{
	struct fl_pt_items *items = parser->items;
	struct fl_pt_item *last = items->items + items->count - !!items->count;
	int bits = 63 - __builtin_clzll(payload);

	if (unlikely(parser->after_overflow || parser->in_header))
		return UNUSUAL;
	payload ^= 1ULL << bits;
	if (items->count && last->type == FL_PT_ITEM_BITS && last->tsc == parser->tsc &&
	    last->bits + bits <= FL_PT_MAX_ITEM_BITS) {
		last->value = last->value << bits | payload;
		last->bits += bits;
	} else if (bits) {
		add(parser, FL_PT_ITEM_BITS, payload, bits);
	}
	return size;
}

/* After an overflow, a FUP says where tracing goes on, and a TIP.PGE that it had stopped. */
static bool end_overflow(struct parser *parser, u8 opcode, u64 ip)
{
	struct fl_pt_item *overflow = &parser->items->items[parser->items->count - 1];

	parser->after_overflow = false;
	parser->tracing = true;
	if (opcode == TIP_PGE) {
		add(parser, FL_PT_ITEM_START, ip, 0);
	} else {
		overflow->value = ip;
		overflow->tsc = parser->tsc;
	}
	return ip && (opcode == FUP || opcode == TIP_PGE);
}

static inline int read_ip(struct parser *parser, const u8 *at)
{
	static const int sizes[8] = { 0, 2, 4, 6, 6, -1, 8, -1 };
	u8 opcode = *at & IP_MASK;
	struct pt_packet_ip packet = { .ipc = *at >> IP_SHIFT };
	int size = sizes[packet.ipc];
	u64 ip = 0;

	if (size < 0)
		return BAD;
	if (size) {
		packet.ip = load(at + 1, size);
		ip = parser->last_ip = fl_pt_expand_ip(&packet, parser->last_ip);
	}
	if (unlikely(parser->in_header))
		return opcode == FUP ? 1 + size : UNUSUAL;
	if (unlikely(parser->after_overflow))
		return end_overflow(parser, opcode, ip) ? 1 + size : UNUSUAL;
	if (unlikely(parser->after_mode)) {
		parser->after_mode = false;
		/* Event Trace reports a change of the interrupt flag so. */
		if (opcode == FUP)
			return UNUSUAL;
	}
	if (likely(opcode == TIP))
		add(parser, FL_PT_ITEM_TARGET, ip, 0);
	else if (opcode == FUP)
		add(parser, FL_PT_ITEM_SOURCE, ip, 0);
	else
		add(parser, opcode == TIP_PGE ? FL_PT_ITEM_START : FL_PT_ITEM_STOP, ip, 0);
	parser->tracing = opcode != TIP_PGD;
	return 1 + size;
}

/* Cycles count from the last CYC. If that came with this packet, its time is now known exactly. */
static void set_clock(struct parser *parser, u64 tsc)
{
	if (parser->offset == parser->after_cycles || !parser->after_cycles) {
		parser->cycles_base = tsc;
		parser->cycles = 0;
	}
	parser->tsc = tsc;
}

/* An MTC gives 8 bits of the crystal clock, which a TMA tied to the TSC. */
static void read_mtc(struct parser *parser, const u8 *at)
{
	const struct pt_config *config = parser->config;
	u32 crystal = (u32)at[1] << config->mtc_freq, mask = BIT(config->mtc_freq + 8) - 1;

	if (!parser->crystal_mask || !config->cpuid_0x15_eax)
		return;
	parser->crystal_ticks += (crystal - parser->crystal) & mask & parser->crystal_mask;
	parser->crystal = crystal;
	parser->crystal_mask = mask;
	set_clock(parser, parser->crystal_base + parser->crystal_ticks * config->cpuid_0x15_ebx /
							 config->cpuid_0x15_eax);
}

static inline int read_cyc(struct parser *parser, const u8 *at)
{
	u64 cycles = *at >> 3, tsc;
	int size = 1;

	for (bool more = *at & 4; more; more = at[size++] & 1) {
		/* Erratum SKD007 cuts a CYC short with an overflow. */
		if (size == 8 || (at[size] == EXTENDED && at[size + 1] == OVF))
			return UNUSUAL;
		cycles |= (u64)(at[size] >> 1) << (7 * size - 2);
	}
	/* Without the core's frequency, libipt can still calibrate against the other clocks. */
	if (!parser->ticks_per_cycle && !parser->in_header)
		return UNUSUAL;
	parser->cycles += cycles;
	parser->after_cycles = parser->offset + size;
	tsc = parser->cycles_base + (parser->cycles * parser->ticks_per_cycle >> RATIO_SHIFT);
	parser->tsc = FL_MAX(parser->tsc, tsc);
	return size;
}

static int read_extended(struct parser *parser, const u8 *at)
{
	switch (at[1]) {
	case LONG_TNT:
		return load(at + 2, 6) ? add_bits(parser, load(at + 2, 6), 8) : BAD;
	case PIP: /* its lowest bit is set in a guest */
		return at[2] & 1 ? UNUSUAL : 8;
	case TMA:
		if (fl_pt_tma_is_corrupt(at))
			return UNUSUAL;
		parser->crystal = load(at + 2, 2);
		parser->crystal_mask = UINT16_MAX;
		parser->crystal_base = parser->tsc - (load(at + 5, 2) & 0x1ff);
		parser->crystal_ticks = 0;
		return 7;
	case CBR:
		parser->cycles_base = parser->tsc;
		parser->cycles = 0;
		parser->ticks_per_cycle =
			at[2] ? ((u64)parser->config->nom_freq << RATIO_SHIFT) / at[2] : 0;
		return 4;
	case OVF:
		if (parser->in_header)
			return UNUSUAL;
		add(parser, FL_PT_ITEM_OVERFLOW, 0, 0);
		parser->after_overflow = true;
		parser->tracing = false;
		return 2;
	case PSBEND:
		parser->in_header = false;
		return 2;
	case VMCS:
		return parser->in_header ? 7 : UNUSUAL;
	default:
		return UNUSUAL;
	}
}

static int read_mode(struct parser *parser, const u8 *at)
{
	u8 mode = at[1] & MODE_MASK;

	if (mode == MODE_NO_TRANSACTION)
		return parser->in_header || (!parser->tracing && !parser->after_overflow) ? 2 :
											    UNUSUAL;
	parser->after_mode = !parser->in_header && !parser->after_overflow;
	return mode == MODE_64_BIT ? 2 : UNUSUAL;
}

/* MAX_PACKET bytes can be read at @at. */
static inline int read_packet(struct parser *parser, const u8 *at)
{
	if (!(*at & 1)) {
		if (likely(*at > EXTENDED))
			return add_bits(parser, *at >> 1, 1);
		parser->after_cycles += parser->after_cycles == parser->offset && *at == PAD;
		return *at == PAD ? 1 : read_extended(parser, at);
	}
	if (*at & 2)
		return read_cyc(parser, at);
	switch (*at & IP_MASK) {
	case TIP:
	case TIP_PGE:
	case TIP_PGD:
	case FUP:
		return read_ip(parser, at);
	default:
		break;
	}
	switch (*at) {
	case MTC:
		read_mtc(parser, at);
		return 2;
	case TSC:
		parser->after_cycles = 0;
		parser->crystal_mask = 0;
		set_clock(parser, fl_pt_widen_tsc(load(at + 1, 7), parser->tsc));
		return 8;
	case MODE:
		return read_mode(parser, at);
	case TRIG:
		return UNUSUAL;
	default:
		return BAD;
	}
}

bool fl_pt_read_items(const struct fl_pt_segment *segment, const struct pt_config *config, u64 tsc,
		      struct fl_pt_items *items)
{
	struct parser parser = { .config = config,
				 .items = items,
				 .in_header = true,
				 .tracing = segment->start.tracing,
				 .tsc = tsc,
				 .cycles_base = tsc,
				 .offset = FL_PT_PSB_SIZE };
	u8 tail[MAX_PACKET];

	if (segment->size > MAX_SEGMENT)
		return false;
	items->count = 0;
	fl_vec_reserve(items, segment->size + 1);
	while (parser.offset < segment->size) {
		size_t left = segment->size - parser.offset;
		const u8 *at = segment->bytes + parser.offset;
		int size;

		if (unlikely(left < sizeof(tail)))
			at = memcpy(memset(tail, 0, sizeof(tail)), at, left);
		size = read_packet(&parser, at);
		if (likely(size > 0 && (size_t)size <= left)) {
			parser.offset += size;
		} else if (size == BAD) {
			add(&parser, FL_PT_ITEM_BAD, parser.offset, 0);
			return true;
		} else {
			/* A packet that is cut off counts as unusual too. */
			return false;
		}
	}
	add(&parser, FL_PT_ITEM_END, 0, 0);
	return true;
}
