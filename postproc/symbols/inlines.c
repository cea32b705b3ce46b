// SPDX-License-Identifier: GPL-2.0
#include "symbols/inlines.h"

#include <dwarf.h>

#define MAX_NESTING 256

void fl_die_index_add(fl_die_index *index, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	/* The linker leaves code that it discarded at address 0 or 1. */
	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		if (start > 1 && start < end)
			*fl_vec_push(index) = (struct fl_die_range){ start, end, *die };
}

static int compare_ranges(const void *left, const void *right)
{
	const struct fl_die_range *a = left, *b = right;

	return FL_COMPARE(a->start, b->start);
}

void fl_die_index_sort(fl_die_index *index)
{
	fl_vec_sort(index, compare_ranges);
}

static int compare_address(const void *address, const void *item)
{
	const struct fl_die_range *range = item;

	return *(const u64 *)address < range->start ? -1 : *(const u64 *)address >= range->end;
}

Dwarf_Die *fl_die_index_find(const fl_die_index *index, u64 address)
{
	struct fl_die_range *range = NULL;

	if (index->count)
		range = bsearch(&address, index->items, index->count, sizeof(*range),
				compare_address);
	return range ? &range->die : NULL;
}

/* A lambda's code is described inside its class, inside the function that it is written in. */
static bool can_hold_functions(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
	       tag == DW_TAG_lexical_block || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type;
}

void fl_index_functions(fl_die_index *index, Dwarf_Die *unit)
{
	Dwarf_Die path[MAX_NESTING];
	int depth = dwarf_child(unit, &path[0]) ? -1 : 0;
	const void *furthest = unit->addr;

	/* Entries are stored in the order of this walk, so one that lies further back is damage. */
	while (depth >= 0 && path[depth].addr > furthest) {
		int tag = dwarf_tag(&path[depth]);

		furthest = path[depth].addr;
		if (tag == DW_TAG_subprogram)
			fl_die_index_add(index, &path[depth]);
		if (can_hold_functions(tag) && depth + 1 < MAX_NESTING &&
		    !dwarf_child(&path[depth], &path[depth + 1])) {
			depth++;
			continue;
		}
		while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]))
			depth--;
	}
	fl_die_index_sort(index);
}

/* Move @scope to the block or inlined call directly inside it that holds @address. */
static bool narrow(Dwarf_Die *scope, u64 address)
{
	for (int over = dwarf_child(scope, scope); !over; over = dwarf_siblingof(scope, scope)) {
		int tag = dwarf_tag(scope);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(scope, address) == 1)
			return true;
	}
	return false;
}

static const char *symbol_of(Dwarf_Die *call)
{
	static const unsigned int names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					      DW_AT_name };
	Dwarf_Attribute attribute;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *name =
			dwarf_formstring(dwarf_attr_integrate(call, names[i], &attribute));

		if (name && *name)
			return name;
	}
	return NULL;
}

static void set_call_site(Dwarf_Die *unit, Dwarf_Die *call, struct fl_source_place *caller)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	caller->source = NULL;
	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) &&
	    !dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) && line &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		caller->source = dwarf_filesrc(files, file, NULL, NULL);
	caller->line = caller->source ? line : 0;
}

void fl_add_inlined(Dwarf_Die *unit, Dwarf_Die *function, u64 address, struct fl_code_names *names)
{
	struct fl_source_place *places = names->places;
	Dwarf_Die scope = *function;

	while (names->count < FL_MAX_INLINED && narrow(&scope, address)) {
		const char *symbol = dwarf_tag(&scope) == DW_TAG_inlined_subroutine ?
					     symbol_of(&scope) :
					     NULL;

		if (!symbol)
			continue;
		memmove(places + 1, places, names->count++ * sizeof(*places));
		places[0].symbol = symbol;
		set_call_site(unit, &scope, &places[1]);
	}
}
