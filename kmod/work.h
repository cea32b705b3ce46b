/* SPDX-License-Identifier: GPL-2.0 */
/* Reclaim, compaction and read-ahead, charged to the innermost fault or else the operation. */
#ifndef FL_WORK_H
#define FL_WORK_H

#include "fault_stack.h"

/* Interrupts must be off throughout. */

/* NULL if the task is in neither. A fault will not be brief after this. */
static inline struct fl_work *fl_work_account(struct fl_slot *slot)
{
	struct fl_fault *fault = fl_fault_innermost(slot);

	if (fault)
		return &fault->details.spent.work;
	return slot->operation.start ? &slot->operation.spent.work : NULL;
}

static inline u64 fl_work_any(const struct fl_work *work)
{
	return work->reclaim | work->compact | work->readahead | work->read_bytes;
}

/* These come in pairs, which nest. The inner one's time is not the outer one's. */
void fl_work_begin(struct fl_slot *slot, enum fl_work_type type, u64 now);
void fl_work_end(struct fl_slot *slot, u64 now);

#endif
