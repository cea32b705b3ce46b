/* SPDX-License-Identifier: GPL-2.0 */
/* The files in debugfs faultline/. */
#ifndef FL_DEBUGFS_H
#define FL_DEBUGFS_H

/* It cannot fail: where debugfs is switched off, the character device does the work. */
void fl_debugfs_create(void);
void fl_debugfs_remove(void);

#endif
