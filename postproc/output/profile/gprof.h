/* SPDX-License-Identifier: GPL-2.0 */
/* A flat profile, a call graph and an index, laid out as GNU gprof -b lays them out. */
#ifndef FL_OUTPUT_PROFILE_GPROF_H
#define FL_OUTPUT_PROFILE_GPROF_H

#include <stdio.h>

#include "analysis/profile/callgraph.h"
#include "analysis/profile/profile.h"

void fl_write_gprof(FILE *out, const struct fl_callgraph *graph, const struct fl_profile *profile);

#endif
