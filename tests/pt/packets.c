// SPDX-License-Identifier: GPL-2.0
#include "packets.h"

#include <err.h>

#define SHORT_TNT_BITS 6
#define LONG_TNT_BITS 47

void fl_packets_init(struct fl_packets *p, const struct fl_packet_options *options, FILE *out)
{
	struct pt_config config;

	*p = (struct fl_packets){ .options = *options, .out = out };
	pt_config_init(&config);
	config.begin = p->scratch;
	config.end = p->scratch + sizeof(p->scratch);
	p->encoder = pt_alloc_encoder(&config);
	if (!p->encoder)
		errx(1, "cannot make a packet encoder");
}

static void write_packet(struct fl_packets *p, struct pt_packet packet)
{
	int size = pt_enc_sync_set(p->encoder, 0);

	if (size >= 0)
		size = pt_enc_next(p->encoder, &packet);
	if (size < 0)
		errx(1, "packet type %d: %s", packet.type, pt_errstr(pt_errcode(size)));
	if (fwrite(p->scratch, size, 1, p->out) != 1)
		err(1, "cannot write the trace");
	p->offset += size;
}

static void write_bare(struct fl_packets *p, enum pt_packet_type type)
{
	write_packet(p, (struct pt_packet){ .type = type });
}

static uint64_t cycle_now(const struct fl_packets *p)
{
	return (unsigned __int128)p->now * p->options.core_ratio / p->options.nominal_ratio;
}

/* Write a packet of the kind that a CYC may precede. */
static void write_timed(struct fl_packets *p, struct pt_packet packet)
{
	uint64_t cycles = p->options.cyc ? cycle_now(p) - p->last_cycle : 0;

	if (cycles)
		write_packet(p, (struct pt_packet){ .type = ppt_cyc, .payload.cyc = { cycles } });
	p->last_cycle += cycles;
	write_packet(p, packet);
}

static enum pt_ip_compression shortest_form(const struct fl_packets *p, uint64_t ip)
{
	uint64_t changed = ip ^ p->last_ip;

	if (p->options.full_ips)
		return pt_ipc_full;
	if (!(changed >> 16))
		return pt_ipc_update_16;
	if (!(changed >> 32))
		return pt_ipc_update_32;
	/* Both take six bytes, and a decoder has to know both. */
	return changed >> 48 || ip & 1 ? pt_ipc_sext_48 : pt_ipc_update_48;
}

static void write_ip(struct fl_packets *p, enum pt_packet_type type, uint64_t ip)
{
	struct pt_packet packet = { .type = type, .payload.ip = { pt_ipc_suppressed, ip } };

	if (ip) {
		packet.payload.ip.ipc = shortest_form(p, ip);
		p->last_ip = ip;
	}
	if (type == ppt_fup)
		write_packet(p, packet);
	else
		write_timed(p, packet);
	while (p->options.padding && p->offset % 8 > 4)
		write_bare(p, ppt_pad);
}

static void flush_branches(struct fl_packets *p)
{
	if (p->tnt.bit_size) {
		enum pt_packet_type type = p->tnt.bit_size > SHORT_TNT_BITS ? ppt_tnt_64 :
									      ppt_tnt_8;

		write_timed(p, (struct pt_packet){ .type = type, .payload.tnt = p->tnt });
		p->tnt = (struct pt_packet_tnt){ 0 };
	}
	for (unsigned int i = 0; i < p->nr_deferred; i++)
		write_ip(p, ppt_tip, p->deferred[i]);
	p->nr_deferred = 0;
}

void fl_packets_deinit(struct fl_packets *p)
{
	flush_branches(p);
	pt_free_encoder(p->encoder);
}

void fl_packets_advance(struct fl_packets *p, uint64_t tsc)
{
	uint64_t period = (uint64_t)p->options.tsc_per_ctc << p->options.mtc_shift;

	while (p->options.mtc && p->now / period < tsc / period) {
		uint64_t tick = p->now / period + 1;

		flush_branches(p);
		p->now = tick * period;
		write_timed(p, (struct pt_packet){ .type = ppt_mtc, .payload.mtc = { tick } });
	}
	p->now = tsc;
}

void fl_packets_taken(struct fl_packets *p, bool taken)
{
	p->tnt.payload = p->tnt.payload << 1 | taken;
	if (++p->tnt.bit_size == (p->options.long_tnt ? LONG_TNT_BITS : SHORT_TNT_BITS))
		flush_branches(p);
}

void fl_packets_indirect(struct fl_packets *p, uint64_t target)
{
	p->deferred[p->nr_deferred++] = target;
	if (!p->options.deferred_tips || !p->tnt.bit_size || p->nr_deferred == FL_MAX_DEFERRED_TIPS)
		flush_branches(p);
}

void fl_packets_ip(struct fl_packets *p, enum pt_packet_type type, uint64_t ip)
{
	flush_branches(p);
	write_ip(p, type, ip);
}

void fl_packets_exec_mode(struct fl_packets *p)
{
	struct pt_packet_mode mode = { pt_mol_exec, .bits.exec = pt_set_exec_mode(ptem_64bit) };

	flush_branches(p);
	write_packet(p, (struct pt_packet){ .type = ppt_mode, .payload.mode = mode });
}

void fl_packets_pip(struct fl_packets *p, uint64_t cr3)
{
	flush_branches(p);
	write_packet(p, (struct pt_packet){ .type = ppt_pip, .payload.pip = { .cr3 = cr3 } });
}

void fl_packets_overflow(struct fl_packets *p, uint64_t tsc)
{
	flush_branches(p);
	p->now = tsc;
	write_timed(p, (struct pt_packet){ .type = ppt_ovf });
	p->last_ip = 0;
}

void fl_packets_clocks(struct fl_packets *p)
{
	const struct fl_packet_options *options = &p->options;
	struct pt_packet_tma tma = { p->now / options->tsc_per_ctc, p->now % options->tsc_per_ctc };
	struct pt_packet_cbr cbr = { options->core_ratio };

	if (options->tsc)
		write_packet(p, (struct pt_packet){ .type = ppt_tsc, .payload.tsc = { p->now } });
	if (options->tsc && options->mtc)
		write_packet(p, (struct pt_packet){ .type = ppt_tma, .payload.tma = tma });
	write_packet(p, (struct pt_packet){ .type = ppt_cbr, .payload.cbr = cbr });
	p->last_cycle = cycle_now(p);
}

void fl_packets_sync(struct fl_packets *p, uint64_t ip, uint64_t cr3)
{
	flush_branches(p);
	write_bare(p, ppt_psb);
	p->last_ip = 0;
	if (ip) {
		write_packet(p, (struct pt_packet){ .type = ppt_mode,
						    .payload.mode = { .leaf = pt_mol_tsx } });
		fl_packets_exec_mode(p);
		write_ip(p, ppt_fup, ip);
	}
	if (cr3)
		fl_packets_pip(p, cr3);
	fl_packets_clocks(p);
	write_bare(p, ppt_psbend);
}
