/* SPDX-License-Identifier: GPL-2.0 */
/* One pass over a trace: its streams' branches and gaps, named, on their threads, in time order. */
#ifndef FL_PT_PASS_H
#define FL_PT_PASS_H

#include "pt/code.h"

struct fl_pt_pass;

/*
 * Times are by the recording's @tsc clock, and what came before its start is left out. An untimed
 * trace counts a nanosecond for each instruction. @demand outlives the pass.
 */
struct fl_pt_pass *fl_pt_pass_create(struct fl_pt_code *code, const struct fl_demand *demand);
/* NULL at the end, when the recording gets its duration and counters, which the pass holds. */
const struct fl_event *fl_pt_pass_next(struct fl_pt_pass *pass);
void fl_pt_pass_destroy(struct fl_pt_pass *pass);

#endif
