/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of include/faultline/control.h. */
#ifndef FL_CONTROL_H
#define FL_CONTROL_H

#include <linux/fs.h>

extern const struct file_operations fl_control_fops;

#endif
