// SPDX-License-Identifier: GPL-2.0
#include "symbols/lines.h"

#include <elfutils/libdwelf.h>

#include "symbols/inlines.h"

struct fl_line_table {
	Dwarf *dwarf;
	Elf *shared_file;
	Dwarf *shared;
	fl_die_index units; /* libdw's own index is .debug_aranges, which clang does not write */
	struct fl_map functions; /* an fl_die_index for each unit that has been asked about */
};

/* Left to itself, libdw would open whatever path the file names, a device or a pipe too. */
static bool attach_shared(struct fl_line_table *table, const char *symfs, bool may_fetch)
{
	const void *build_id;
	const char *path;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(table->dwarf, &path, &build_id);

	if (size <= 0)
		return true;
	table->shared_file = fl_elf_find_shared_dwarf(path, build_id, size, symfs, may_fetch);
	if (table->shared_file)
		table->shared = dwarf_begin_elf(table->shared_file, DWARF_C_READ, NULL);
	if (!table->shared || dwelf_dwarf_gnu_debugaltlink(table->shared, &path, &build_id) > 0)
		return false;
	dwarf_setalt(table->dwarf, table->shared);
	return true;
}

struct fl_line_table *fl_line_table_create(Elf *elf, const char *symfs, bool may_fetch)
{
	struct fl_line_table *table = fl_calloc(1, sizeof(*table));
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	table->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (table->dwarf && attach_shared(table, symfs, may_fetch))
		while (!dwarf_get_units(table->dwarf, unit, &unit, NULL, NULL, &die, NULL))
			if (die.addr)
				fl_die_index_add(&table->units, &die);
	if (!table->units.count) {
		fl_line_table_destroy(table);
		return NULL;
	}
	fl_die_index_sort(&table->units);
	return table;
}

static Dwarf_Die *function_at(struct fl_line_table *table, Dwarf_Die *unit, u64 address)
{
	fl_die_index *index = fl_map_get(&table->functions, (uintptr_t)unit->addr, 0);

	if (!index) {
		index = fl_calloc(1, sizeof(*index));
		fl_index_functions(index, unit);
		fl_map_put(&table->functions, (uintptr_t)unit->addr, 0, index);
	}
	return fl_die_index_find(index, address);
}

void fl_line_table_describe(struct fl_line_table *table, u64 address, struct fl_code_names *names)
{
	Dwarf_Die *unit = fl_die_index_find(&table->units, address), *function;
	const char *source;
	Dwarf_Line *line;
	int number;

	if (!unit)
		return;
	line = dwarf_getsrc_die(unit, address);
	source = dwarf_linesrc(line, NULL, NULL);
	if (source && !dwarf_lineno(line, &number) && number > 0) {
		names->places[0].source = source;
		names->places[0].line = number;
	}
	function = function_at(table, unit, address);
	if (function)
		fl_add_inlined(unit, function, address, names);
}

Dwarf_CFI *fl_line_table_frames(struct fl_line_table *table)
{
	return dwarf_getcfi(table->dwarf);
}

void fl_line_table_destroy(struct fl_line_table *table)
{
	fl_die_index *index;

	if (!table)
		return;
	fl_map_for_each(index, &table->functions) {
		fl_vec_deinit(index);
		free(index);
	}
	fl_map_deinit(&table->functions);
	fl_vec_deinit(&table->units);
	dwarf_end(table->dwarf);
	dwarf_end(table->shared);
	elf_end(table->shared_file);
	free(table);
}
