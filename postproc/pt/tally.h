/* SPDX-License-Identifier: GPL-2.0 */
/* What a pass over a trace found wrong with it: words for each gap, and counts for `check`. */
#ifndef FL_PT_TALLY_H
#define FL_PT_TALLY_H

#include "pt/code.h"
#include "pt/packets.h"
#include "pt/step.h"

enum fl_pt_cause {
	FL_PT_CAUSE_OVERFLOW,
	FL_PT_CAUSE_LOST,
	FL_PT_CAUSE_NO_CODE,
	FL_PT_CAUSE_ERROR,
	FL_PT_CAUSE_COUNT
};

/* The caller sets @code. Other fields start as zero. */
struct fl_pt_tally {
	const struct fl_pt_code *code;
	u64 branches;
	u64 decoded_bytes;
	u64 libipt_bytes;
	u64 gaps[FL_PT_CAUSE_COUNT];
	u64 packets[FL_PT_COUNT_KINDS];
	bool packets_counted;
	struct fl_map missing; /* files that have been warned of */
	FL_VEC(struct fl_counter) counters;
};

/* Count every packet of the trace. A bad one is noted as damage. */
void fl_pt_tally_packets(struct fl_pt_tally *tally);
/* Count a gap, and give its interned message. */
const char *fl_pt_tally_gap(struct fl_pt_tally *tally, const struct fl_pt_stream *stream,
			    const struct fl_perf_space *space, const struct fl_pt_step *step);
const char *fl_pt_tally_break(struct fl_pt_tally *tally, enum fl_pt_break why);
/* Warn of the gaps, and give the recording counters, which last as long as @tally. */
void fl_pt_tally_publish(struct fl_pt_tally *tally);
void fl_pt_tally_deinit(struct fl_pt_tally *tally);

#endif
