/* SPDX-License-Identifier: GPL-2.0 */
/* Every distinct stack of a profile, as text. */
#ifndef FL_OUTPUT_PROFILE_STACKS_H
#define FL_OUTPUT_PROFILE_STACKS_H

#include <stdio.h>

#include "analysis/profile/profile.h"

/* As DTrace prints an aggregation: leaf first, then the weight; the heaviest last. */
void fl_write_stacks(FILE *out, const struct fl_profile *profile);

/* A line each, root first. @annotations are from enum fl_annotation. */
void fl_write_folded(FILE *out, const struct fl_profile *profile, u32 annotations);

#endif
