// SPDX-License-Identifier: GPL-2.0
#include "event/reader.h"

#include <stdio.h>

#include "base/intern.h"

#define MAX_DAMAGE_WARNINGS 5

struct fl_location fl_locate_unknown(const struct fl_code *code)
{
	bool kernel = code->address != FL_UNKNOWN && (s64)code->address < 0;
	const char *module = code->file ? code->file->path : kernel ? fl_intern("kernel") : NULL;
	u32 flags = FL_FUNCTION_UNKNOWN | (kernel ? FL_FUNCTION_KERNEL : 0);
	char name[32] = "[unknown]";

	if (code->address != FL_UNKNOWN)
		snprintf(name, sizeof(name), "0x%llx", code->file ? code->offset : code->address);
	return (struct fl_location){
		.frame = { fl_function_get(fl_intern(name), module, flags), code->address,
			   FL_UNKNOWN },
	};
}

struct fl_location fl_locate(struct fl_recording *recording, const struct fl_code *code)
{
	if (!recording->locate || code->address == FL_UNKNOWN)
		return fl_locate_unknown(code);
	return recording->locate(recording, code);
}

void fl_note_damage(struct fl_recording *recording, const struct fl_error *what)
{
	if (!recording->damage++)
		recording->first_damage = *what;
	if (recording->damage <= MAX_DAMAGE_WARNINGS)
		fl_warn("%s", what->text);
	else if (recording->damage == MAX_DAMAGE_WARNINGS + 1)
		fl_warn("%s: more damage follows; `faultline check` counts it", recording->name);
}

bool fl_demand_meets(const struct fl_demand *demand, u64 from_ns, u64 until_ns)
{
	size_t low = 0, high = demand->window_count;

	if (!demand->windows)
		return true;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (demand->windows[middle].until_ns < from_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low < demand->window_count && demand->windows[low].from_ns <= until_ns;
}
