// SPDX-License-Identifier: GPL-2.0
#include "pt/resume.h"

#include "pt/packets.h"

#define TMA_CRYSTAL_MASK 0xffffU
#define MTC_BITS 8

void fl_pt_resume_init(struct fl_pt_resume *resume, const struct pt_config *config)
{
	*resume = (struct fl_pt_resume){
		.config = *config,
		.decoder = pt_pkt_alloc_decoder(config),
		.tsc = FL_UNKNOWN,
		.mode = pt_set_exec_mode(ptem_64bit),
	};
	pt_pkt_sync_set(resume->decoder, 0);
}

void fl_pt_resume_deinit(struct fl_pt_resume *resume)
{
	pt_pkt_free_decoder(resume->decoder);
	resume->decoder = NULL;
}

/* An MTC gives 8 bits of the crystal clock, and a TMA tied that clock to the TSC. */
static void follow_mtc(struct fl_pt_resume *resume, u8 bits)
{
	const struct pt_config *config = &resume->config;
	u32 crystal = (u32)bits << config->mtc_freq, mask = BIT(config->mtc_freq + MTC_BITS) - 1;

	if (!resume->crystal_mask || !config->cpuid_0x15_eax)
		return;
	resume->crystal_ticks += (crystal - resume->crystal) & mask & resume->crystal_mask;
	resume->crystal = crystal;
	resume->crystal_mask = mask;
	resume->fast_counter = 0;
	resume->tsc = resume->crystal_base +
		      resume->crystal_ticks * config->cpuid_0x15_ebx / config->cpuid_0x15_eax;
}

static void follow_tma(struct fl_pt_resume *resume, const struct pt_packet_tma *tma)
{
	resume->crystal = tma->ctc;
	resume->crystal_mask = resume->tsc == FL_UNKNOWN ? 0 : TMA_CRYSTAL_MASK;
	resume->crystal_base = resume->tsc - tma->fc;
	resume->crystal_ticks = 0;
	resume->fast_counter = tma->fc;
}

static void follow(struct fl_pt_resume *resume, const struct pt_packet *packet)
{
	switch (packet->type) {
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
	case ppt_fup:
		resume->ip = fl_pt_expand_ip(&packet->payload.ip, resume->ip);
		break;
	case ppt_tsc:
		resume->tsc = packet->payload.tsc.tsc;
		resume->crystal_mask = 0;
		break;
	case ppt_tma:
		follow_tma(resume, &packet->payload.tma);
		break;
	case ppt_mtc:
		follow_mtc(resume, packet->payload.mtc.ctc);
		break;
	case ppt_cbr:
		resume->ratio = packet->payload.cbr.ratio;
		break;
	case ppt_pip:
		resume->in_guest = packet->payload.pip.nr;
		break;
	case ppt_mode:
		if (packet->payload.mode.leaf == pt_mol_exec)
			resume->mode = packet->payload.mode.bits.exec;
		break;
	default:
		break;
	}
}

bool fl_pt_resume_next(struct fl_pt_resume *resume, size_t from)
{
	struct pt_packet packet;
	int size;

	while ((size = pt_pkt_next(resume->decoder, &packet, sizeof(packet))) > 0) {
		resume->offset += size;
		follow(resume, &packet);
		if ((packet.type == ppt_tip || packet.type == ppt_tip_pge) &&
		    packet.payload.ip.ipc != pt_ipc_suppressed && resume->offset > from &&
		    !resume->in_guest)
			return true;
	}
	return false;
}

u8 *fl_pt_resume_write_sync(const struct fl_pt_resume *resume)
{
	const struct pt_packet packets[] = {
		{ .type = ppt_psb },
		{ .type = resume->tsc != FL_UNKNOWN ? ppt_tsc : ppt_pad,
		  .payload.tsc = { resume->tsc } },
		{ .type = resume->crystal_mask ? ppt_tma : ppt_pad,
		  .payload.tma = { resume->crystal, resume->fast_counter } },
		{ .type = resume->ratio ? ppt_cbr : ppt_pad, .payload.cbr = { resume->ratio } },
		{ .type = ppt_mode, .payload.mode = { pt_mol_exec, .bits.exec = resume->mode } },
		{ .type = ppt_fup, .payload.ip = { pt_ipc_full, resume->ip } },
		{ .type = ppt_psbend },
	};
	struct pt_config config = { .size = sizeof(config) };
	struct pt_encoder *encoder;

	config.end = resume->config.begin + resume->offset;
	config.begin = config.end - FL_PT_RESUME_HEADROOM;
	memset(config.begin, 0, FL_PT_RESUME_HEADROOM);
	encoder = pt_alloc_encoder(&config);
	for (size_t i = 0; i < ARRAY_SIZE(packets); i++)
		pt_enc_next(encoder, &packets[i]);
	pt_free_encoder(encoder);
	return config.begin;
}
