/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fits one thread's calls and its marks (execs, phases, faults and waits) into one tree.
 *
 * The two need not nest. The module reads the clock from inside a call of its own, so a call that
 * straddles the edge of a fault, exec or wait is cut at that edge, keeping its longer part. A phase
 * changes deep inside calls that matter, so there it is the phase that is cut, into several rows.
 */
#ifndef FL_ANALYSIS_TIMELINE_NEST_H
#define FL_ANALYSIS_TIMELINE_NEST_H

#include "analysis/timeline/timeline.h"

/*
 * @marks may be in any order. @calls are in order of completion, and the depth of each holds its
 * number of descendants. Leaves the result in @marks, and frees @calls.
 */
void fl_nest_rows(struct fl_row_list *marks, struct fl_row_list *calls);

#endif
