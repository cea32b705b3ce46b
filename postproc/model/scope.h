/* SPDX-License-Identifier: GPL-2.0 */
/* When each thread was inside a fault that passes the filter: the result of a first pass. */
#ifndef FL_MODEL_SCOPE_H
#define FL_MODEL_SCOPE_H

#include "base/alloc.h"
#include "base/map.h"
#include "model/filter.h"
#include "model/model.h"

struct fl_window_list {
	struct fl_window *items;
	size_t count;
	size_t capacity;
};

/* All zeros is empty. */
struct fl_scope {
	struct fl_map threads; /* by tid */
	struct fl_window_list all; /* the union over the threads, for a reader's demand */
};

/*
 * Collect the windows that events of @types could lie in. Unless those include branches, which
 * are too dear to read twice, faults that hold no such event are left out, to save memory.
 */
enum fl_status fl_scope_collect(struct fl_scope *scope, struct fl_reader *reader,
				const struct fl_filter *filter, u32 types, struct fl_error *err);
/* NULL if @tid was in no such fault at that time. */
const struct fl_window *fl_scope_find(const struct fl_scope *scope, s32 tid, u64 ns);
void fl_scope_deinit(struct fl_scope *scope);

#endif
