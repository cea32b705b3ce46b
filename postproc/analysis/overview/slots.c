// SPDX-License-Identifier: GPL-2.0
#include "analysis/overview/slots.h"

struct fl_slots fl_slots_covering(u64 first_ns, u64 last_ns)
{
	static const u8 round_widths[] = { 10, 15, 20, 25, 30, 40, 50, 60, 80 };

	last_ns = FL_MAX(first_ns, last_ns);
	for (u64 scale = 1;; scale *= 10) {
		for (size_t i = 0; i < ARRAY_SIZE(round_widths); i++) {
			u64 width = round_widths[i] * scale;
			u64 first = first_ns / width;
			u64 count = last_ns / width - first + 1;

			if (count <= FL_MAX_SLOTS)
				return (struct fl_slots){ first * width, width, count };
		}
	}
}
