/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's weights as text. They are exact, and have a fraction only if the input's did. */
#ifndef FL_OUTPUT_PROFILE_WEIGHT_H
#define FL_OUTPUT_PROFILE_WEIGHT_H

#include "analysis/profile/profile.h"
#include "base/buf.h"

struct fl_weight_text {
	char text[64];
};

/* "1234.5". */
struct fl_weight_text fl_format_weight(u64 weight, const struct fl_unit *unit);
/* "1,234.5". */
struct fl_weight_text fl_format_weight_grouped(u64 weight, const struct fl_unit *unit);

/* How many of @unit's weights make a whole one. */
u64 fl_unit_scale(const struct fl_unit *unit);

/* Append a clause that says how much was sampled, if any of the weight is estimated. */
void fl_add_sampling(struct fl_buf *out, const struct fl_profile *profile);

#endif
