/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel stacks, in the form that records hold them. */
#ifndef FL_STACK_H
#define FL_STACK_H

#include <linux/types.h>
#include <faultline/records.h>

struct pt_regs;

/* The current task's stack from @regs, or from here if it is NULL. Gives the depth. */
u16 fl_stack_save(s32 frames[FL_MAX_STACK], struct pt_regs *regs);

#endif
