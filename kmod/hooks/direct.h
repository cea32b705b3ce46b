/* SPDX-License-Identifier: GPL-2.0 */
/* The fast hook: an ftrace direct call that runs handle_mm_fault() inside a wrapper of ours. */
#ifndef FL_DIRECT_H
#define FL_DIRECT_H

#include <linux/errno.h>

#if FL_HAVE_DIRECT_HOOK

/* -EADDRINUSE if another direct call, such as a BPF trampoline, has the function. */
int fl_direct_attach(void);
/* Never waits for tasks that sleep in the wrapper. They keep the module loaded instead. */
void fl_direct_detach(void);
void fl_direct_exit(void);

#else

static inline int fl_direct_attach(void)
{
	return -EOPNOTSUPP;
}

static inline void fl_direct_detach(void)
{
}

static inline void fl_direct_exit(void)
{
}

#endif

#endif
