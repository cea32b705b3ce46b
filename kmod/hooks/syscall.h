/* SPDX-License-Identifier: GPL-2.0 */
/* For sites that are system calls, whose one argument is the caller's registers. */
#ifndef FL_SYSCALL_H
#define FL_SYSCALL_H

#include <linux/compat.h>
#include <linux/ptrace.h>

/* @index is a constant. */
static __always_inline unsigned long fl_syscall_argument(unsigned long registers, int index)
{
	const struct pt_regs *regs = (const struct pt_regs *)registers;

	if (unlikely(in_ia32_syscall()))
		return (u32)(const unsigned long[]){ regs->bx, regs->cx, regs->dx,
						     regs->si, regs->di, regs->bp }[index];
	return (const unsigned long[]){
		regs->di, regs->si, regs->dx, regs->r10, regs->r8, regs->r9
	}[index];
}

#endif
