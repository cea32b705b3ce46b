/* SPDX-License-Identifier: GPL-2.0 */
/* The bounded table of traced tasks. Nothing here locks, allocates or sleeps once it exists. */
#ifndef FL_SLOTS_H
#define FL_SLOTS_H

#include <faultline/dump.h>

#include "slot.h"

/* @pid is the process to trace, in the caller's namespace, or 0 for every task. */
int fl_slots_create(u32 max_tasks, pid_t pid);
void fl_slots_destroy(void);

struct fl_slot *fl_slot_find(const struct task_struct *task);
/* Start tracing @task, which has no slot and is not running elsewhere. NULL if there is no room. */
struct fl_slot *fl_slot_add(struct task_struct *task);
/* The slot of a task that is about to run. The target's threads get theirs here. */
struct fl_slot *fl_slot_for_running(struct task_struct *task);
void fl_slot_remove(struct fl_slot *slot);

/* The first slot in use at or after *@index, which is moved past it; or NULL. */
struct fl_slot *fl_slot_next(u32 *index);
u64 fl_slots_refused(void);

#endif
