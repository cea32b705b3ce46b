/* SPDX-License-Identifier: GPL-2.0 */
/* Who may use the module. */
#ifndef FL_ACCESS_H
#define FL_ACCESS_H

#include <linux/capability.h>
#include <linux/security.h>

/* The mode bits can be changed, and a descriptor passed on, so each file checks this too. */
static inline int fl_check_privilege(void)
{
	return capable(CAP_SYS_ADMIN) ? 0 : -EACCES;
}

/* The kernel does not ask this of a module's probes, but a recording shows what it forbids. */
static inline int fl_check_lockdown(void)
{
	return security_locked_down(LOCKDOWN_KPROBES) ? -EPERM : 0;
}

#endif
