/* SPDX-License-Identifier: GPL-2.0 */
/* The recording as a whole dump, copied when its file is opened. */
#ifndef FL_SNAPSHOT_H
#define FL_SNAPSHOT_H

#include <linux/fs.h>

extern const struct file_operations fl_snapshot_fops;

/* The same without debugfs. Gives a descriptor, or a negative errno. */
int fl_snapshot_open_fd(void);

#endif
