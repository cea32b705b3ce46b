/* SPDX-License-Identifier: GPL-2.0 */
/* A traced task from its first moment to its last. Everything here needs interrupts off. */
#ifndef FL_TASKS_H
#define FL_TASKS_H

#include "slot.h"

/* Describe @task in a slot that has been reset. */
void fl_task_identify(struct fl_slot *slot, struct task_struct *task);
/* The current task, whose slot is @parent or NULL, has made @child, which has not run yet. */
void fl_task_born(struct fl_slot *parent, struct task_struct *child, u64 clone_flags);
/* @task, which is about to run or is running here, becomes the running slot if it is traced. */
void fl_task_enter_cpu(struct task_struct *task);
/* @blocked: it is going to sleep, and has not been preempted. */
void fl_task_leave_cpu(struct fl_slot *slot, bool blocked);
/* The current task, whose running slot is @slot or NULL, leaves the CPU for the last time. */
void fl_task_retire(struct fl_slot *slot);
/* The current task gives @task the name @comm. */
void fl_task_rename(struct fl_slot *slot, struct task_struct *task, const char *comm);
/* An exec has given the current task another address space, and perhaps its leader's tid. */
void fl_task_replaced(struct fl_slot *slot);

#endif
