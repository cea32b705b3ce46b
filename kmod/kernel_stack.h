/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel stacks, in the form that records hold them. */
#ifndef FL_KERNEL_STACK_H
#define FL_KERNEL_STACK_H

#include <linux/types.h>

struct pt_regs;

/* The current task's stack from @regs, or from here if it is NULL. Gives the depth. */
u16 fl_kernel_stack_save(s32 *frames, u16 limit, struct pt_regs *regs);

#endif
