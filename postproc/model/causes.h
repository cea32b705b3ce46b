/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out why each fault's page was missing, from what the module saw and from the faults and
 * mapping calls that came before it in its address space. docs/causes.md has the rules.
 */
#ifndef FL_MODEL_CAUSES_H
#define FL_MODEL_CAUSES_H

#include "model/tasks.h"

/* All zeros is empty. */
struct fl_causes {
	struct fl_map spaces; /* by id */
	size_t budget; /* see struct fl_pages */
	bool blinded; /* events have been lost */
	u64 blind_until_ns;
};

void fl_causes_init(struct fl_causes *causes);
/* Every process must have been left. */
void fl_causes_deinit(struct fl_causes *causes);

/* Take in any operation of @process, and set a fault's why and drop. These last until the next. */
void fl_causes_take(struct fl_causes *causes, struct fl_live_process *process,
		    struct fl_operation *op);
/* @event is the birth of @child, or of a thread in it. */
void fl_causes_fork(struct fl_causes *causes, struct fl_live_process *parent,
		    struct fl_live_process *child, const struct fl_event *event);
void fl_causes_fill(struct fl_causes *causes, struct fl_live_process *process,
		    const struct fl_event *event);
/* Events are missing from now until @until_ns, and could be anyone's. */
void fl_causes_blind(struct fl_causes *causes, u64 until_ns);
/* @process has no more use for its address space. */
void fl_causes_leave(struct fl_causes *causes, struct fl_live_process *process);

#endif
