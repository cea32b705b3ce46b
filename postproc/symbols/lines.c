// SPDX-License-Identifier: GPL-2.0
#include "symbols/lines.h"

#include <elfutils/libdw.h>

#include "base/context.h"

struct unit_range {
	u64 start;
	u64 end;
	Dwarf_Die unit;
};

/* libdw's own index is .debug_aranges, which clang does not write. */
struct fl_line_table {
	Dwarf *dwarf;
	FL_VEC(struct unit_range) ranges;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return FL_COMPARE(a->start, b->start);
}

static int compare_address(const void *address, const void *item)
{
	const struct unit_range *range = item;

	return *(const u64 *)address < range->start ? -1 : *(const u64 *)address >= range->end;
}

struct fl_line_table *fl_line_table_create(Elf *elf)
{
	struct fl_line_table *lines = fl_calloc(1, sizeof(*lines));
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	lines->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	while (!dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		Dwarf_Addr base, start, end;
		ptrdiff_t next = 0;

		/* The linker leaves code that it discarded at address 0 or 1. */
		while (die.addr && (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0)
			if (start > 1 && start < end)
				*fl_vec_push(&lines->ranges) = (struct unit_range){ start, end,
										    die };
	}
	if (!lines->ranges.count) {
		fl_line_table_destroy(lines);
		return NULL;
	}
	fl_vec_sort(&lines->ranges, compare_ranges);
	return lines;
}

void fl_line_table_find(struct fl_line_table *lines, u64 address, struct fl_location *location)
{
	struct unit_range *range = bsearch(&address, lines->ranges.items, lines->ranges.count,
					   sizeof(*range), compare_address);
	Dwarf_Line *line = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
	const char *source = dwarf_linesrc(line, NULL, NULL);
	int number;

	if (!source || dwarf_lineno(line, &number) || number <= 0)
		return;
	location->source = fl_intern(FL_GLOBAL, source);
	location->line = number;
}

void fl_line_table_destroy(struct fl_line_table *lines)
{
	if (!lines)
		return;
	dwarf_end(lines->dwarf);
	fl_vec_deinit(&lines->ranges);
	free(lines);
}
