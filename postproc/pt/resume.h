/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Picks a trace up again after code that we do not have. A sync point can be thousands of calls
 * away, but an indirect branch spells out its target, and a sync point can be made up there.
 */
#ifndef FL_PT_RESUME_H
#define FL_PT_RESUME_H

#include <intel-pt.h>

#include "base/types.h"

/* What must be writable before the bytes. */
#define FL_PT_RESUME_HEADROOM 64

/* The state that a sync point has to give, followed packet by packet. */
struct fl_pt_resume {
	struct pt_config config;
	struct pt_packet_decoder *decoder;
	size_t offset; /* just after the last packet read */
	u64 ip;
	u64 tsc; /* the low 56 bits, or FL_UNKNOWN */
	u64 crystal_base; /* the TSC when the crystal clock read @crystal less @crystal_ticks */
	u64 crystal_ticks;
	u32 crystal;
	u32 crystal_mask; /* its bits that are known; 0 for none */
	u16 fast_counter;
	u8 ratio;
	bool in_guest;
	struct pt_packet_mode_exec mode;
};

/* @config's bytes begin at a sync point. */
void fl_pt_resume_init(struct fl_pt_resume *resume, const struct pt_config *config);
void fl_pt_resume_deinit(struct fl_pt_resume *resume);

/* Step to the next branch target in the host that is given at or after @from. */
bool fl_pt_resume_next(struct fl_pt_resume *resume, size_t from);
/* Write a sync point for that target over the bytes already read. Returns where it begins. */
u8 *fl_pt_resume_write_sync(const struct fl_pt_resume *resume);

#endif
