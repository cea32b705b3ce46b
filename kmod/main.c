// SPDX-License-Identifier: GPL-2.0
/* Loading only makes the debugfs files. Nothing is hooked until a recording starts. */
#include <linux/module.h>

#include "debugfs.h"
#include "hooks/direct.h"
#include "recording.h"

static int __init fl_init(void)
{
	return fl_debugfs_create();
}
module_init(fl_init);

static void __exit fl_exit(void)
{
	fl_debugfs_remove();
	mutex_lock(&fl_recording_lock);
	fl_recording_discard();
	mutex_unlock(&fl_recording_lock);
	fl_direct_exit();
}
module_exit(fl_exit);

MODULE_DESCRIPTION("Records where page-fault and exec time goes");
MODULE_LICENSE("GPL");
