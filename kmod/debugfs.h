/* SPDX-License-Identifier: GPL-2.0 */
/* The files in debugfs faultline/. */
#ifndef FL_DEBUGFS_H
#define FL_DEBUGFS_H

#include <linux/capability.h>
#include <linux/fs.h>

extern const struct file_operations fl_control_fops;
extern const struct file_operations fl_snapshot_fops;

/* The mode bits can be changed, and a descriptor passed on, so each file checks this too. */
static inline int fl_check_privilege(void)
{
	return capable(CAP_SYS_ADMIN) ? 0 : -EACCES;
}

int fl_debugfs_create(void);
void fl_debugfs_remove(void);

#endif
