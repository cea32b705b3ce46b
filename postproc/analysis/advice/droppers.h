/* SPDX-License-Identifier: GPL-2.0 */
/* Tells from a dropping call's stack whether the program made it, or its allocator, and which. */
#ifndef FL_ANALYSIS_ADVICE_DROPPERS_H
#define FL_ANALYSIS_ADVICE_DROPPERS_H

#include "analysis/advice/evidence.h"

/* FL_PATTERN_COUNT if it was some runtime that there is no advice for, or cannot be told. */
enum fl_pattern fl_pattern_of_drop(struct fl_recording *recording, const struct fl_drop *drop);

#endif
