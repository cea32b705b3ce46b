/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast hook: an ftrace direct call that runs a kernel function inside a wrapper of ours. One
 * is for handle_mm_fault(), and another for the sites that are FL_SITE_HOT.
 */
#ifndef FL_DIRECT_H
#define FL_DIRECT_H

#include <linux/ftrace.h>
#include <linux/percpu.h>
#include <asm/ibt.h>

/* All zeros while it is not attached. */
struct fl_direct_call {
	struct ftrace_ops ops;
	void (*trampoline)(void);
};

#if FL_HAVE_DIRECT_HOOK

/*
 * -EADDRINUSE  Another direct call, such as a BPF trampoline, has one of the functions.
 * -ETXTBSY     A livepatch has.
 * -EOPNOTSUPP  The kernel does not enter its functions, or our trampoline, as the stubs expect.
 */
int fl_direct_attach_faults(struct fl_direct_call *call);
/* @addresses are those of the functions' calls to __fentry__. */
int fl_direct_attach_sites(struct fl_direct_call *call, unsigned long *addresses, int count);
/* Never waits for tasks that sleep in a wrapper. They keep the module loaded instead. */
void fl_direct_detach(struct fl_direct_call *call);
void fl_direct_exit(void);

/* Tasks whose stack leads back into a wrapper. They migrate, so only the sum has a meaning. */
DECLARE_PER_CPU(long, fl_in_wrapper);

/* A wrapper calls this before it can sleep. */
static __always_inline void fl_wrapper_enter(void)
{
	this_cpu_inc(fl_in_wrapper);
}

static __always_inline void fl_wrapper_leave(void)
{
	this_cpu_dec(fl_in_wrapper);
}

/* See direct_stubs.S. */
struct fl_slot;
void fl_fault_trampoline(void);
__noendbr vm_fault_t fl_fault_wrapper(struct vm_area_struct *vma, unsigned long address,
				      unsigned int flags, struct pt_regs *regs,
				      struct fl_slot *slot);
vm_fault_t fl_handle_mm_fault_body(struct vm_area_struct *vma, unsigned long address,
				   unsigned int flags, struct pt_regs *regs);
void fl_site_trampoline(void);
long fl_site_wrapper(unsigned long argument, unsigned long body);
long fl_site_body(unsigned long argument, unsigned long body);

#else

static inline int fl_direct_attach_faults(struct fl_direct_call *call)
{
	return -EOPNOTSUPP;
}

static inline int fl_direct_attach_sites(struct fl_direct_call *call, unsigned long *addresses,
					 int count)
{
	return -EOPNOTSUPP;
}

static inline void fl_direct_detach(struct fl_direct_call *call)
{
}

static inline void fl_direct_exit(void)
{
}

#endif

#endif
