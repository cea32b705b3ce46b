/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the cycles of a call graph: its strongly connected components. */
#ifndef FL_ANALYSIS_PROFILE_CYCLES_H
#define FL_ANALYSIS_PROFILE_CYCLES_H

#include "analysis/profile/callgraph.h"

/*
 * Add a routine to by_total for each set of two or more functions that reach each other, and
 * link it with its members. Each function's index must be its place in by_total, from 1.
 */
void fl_find_cycles(struct fl_callgraph *graph);

#endif
