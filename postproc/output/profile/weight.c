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
