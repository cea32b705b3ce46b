// SPDX-License-Identifier: GPL-2.0
#include "output/profile/weight.h"

#include <stdio.h>

#include "base/text.h"

u64 fl_unit_scale(const struct fl_unit *unit)
{
	u64 scale = 1;

	for (u32 i = 0; i < unit->decimals; i++)
		scale *= 10;
	return scale;
}

static struct fl_weight_text format(u64 weight, const struct fl_unit *unit, bool grouped)
{
	u64 scale = fl_unit_scale(unit);
	u64 fraction = weight % scale;
	int decimals = unit->decimals;
	struct fl_weight_text out;
	int length;

	if (grouped)
		length = sprintf(out.text, "%s", fl_format_count(weight / scale).text);
	else
		length = sprintf(out.text, "%llu", weight / scale);
	if (!fraction)
		return out;
	for (; fraction % 10 == 0; fraction /= 10)
		decimals--;
	snprintf(out.text + length, sizeof(out.text) - length, ".%0*llu", decimals, fraction);
	return out;
}

struct fl_weight_text fl_format_weight(u64 weight, const struct fl_unit *unit)
{
	return format(weight, unit, false);
}

struct fl_weight_text fl_format_weight_grouped(u64 weight, const struct fl_unit *unit)
{
	return format(weight, unit, true);
}

void fl_add_sampling(struct fl_buf *out, const struct fl_profile *profile)
{
	const struct fl_fault_total *own = &profile->sampling.own;
	const struct fl_fault_total *estimated = &profile->sampling.estimated;

	if (estimated->count)
		fl_buf_printf(
			out,
			"shares are estimated from the stacks of %s of %s faults, with %.1f%% of the time",
			fl_format_count(own->count).text,
			fl_format_count(own->count + estimated->count).text,
			100.0 * own->total_ns /
				FL_MAX((double)own->total_ns + estimated->total_ns, 1));
}
