/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions were inlined at an address, from one compilation unit's DWARF. */
#ifndef FL_SYMBOLS_INLINES_H
#define FL_SYMBOLS_INLINES_H

#include <elfutils/libdw.h>

#include "base/alloc.h"
#include "symbols/code_names.h"

/* A stretch of code, and the unit or function that it belongs to. */
struct fl_die_range {
	u64 start;
	u64 end;
	Dwarf_Die die;
};

/* All zeros is empty. Add to it, sort it, and then search it. */
typedef FL_VEC(struct fl_die_range) fl_die_index;

void fl_die_index_add(fl_die_index *index, Dwarf_Die *die);
void fl_die_index_sort(fl_die_index *index);
Dwarf_Die *fl_die_index_find(const fl_die_index *index, u64 address);

/* Add each function of @unit. libdw's own search would walk the whole unit for every address. */
void fl_index_functions(fl_die_index *index, Dwarf_Die *unit);

/*
 * @names has one place: @function's symbol, with the line of @address. Put the functions that are
 * inlined there before it. The innermost takes that line, and each other the line of its call.
 */
void fl_add_inlined(Dwarf_Die *unit, Dwarf_Die *function, u64 address, struct fl_code_names *names);

#endif
