/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF expressions of unwind tables: in signal frames, linkage stubs and realigned stacks. */
#ifndef FL_SYMBOLS_EXPRESSION_H
#define FL_SYMBOLS_EXPRESSION_H

#include <elfutils/libdw.h>

#include "symbols/thread_state.h"

#define FL_MAX_EXPRESSION 64

/*
 * Run @count operations on @state, with @cfa as the canonical frame address. False if they need
 * what @state lacks, are malformed, or branch: no compiler's do, and a loop might never end.
 */
bool fl_evaluate(const Dwarf_Op *ops, size_t count, const struct fl_thread_state *state, u64 cfa,
		 u64 *result);

#endif
