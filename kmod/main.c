// SPDX-License-Identifier: GPL-2.0
/* Loading only makes the module's files. Nothing is hooked until a recording starts. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/suspend.h>

#include "clock.h"
#include "control.h"
#include "debugfs.h"
#include "hooks/direct.h"
#include "late_put.h"
#include "recording.h"

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &fl_control_fops,
	.mode = 0600,
};

/* The TSC may start again from zero, and records have no way to say that time has jumped. */
static int stop_before_suspend(struct notifier_block *block, unsigned long event, void *unused)
{
	if (event != PM_SUSPEND_PREPARE && event != PM_HIBERNATION_PREPARE)
		return NOTIFY_DONE;
	mutex_lock(&fl_recording_lock);
	if (fl_recording.state == FL_RUNNING && fl_tsc_in_use()) {
		atomic_or(FL_TOTALS_SUSPENDED, &fl_recording.troubles);
		fl_recording_stop();
	}
	mutex_unlock(&fl_recording_lock);
	return NOTIFY_OK;
}

static struct notifier_block suspend_notifier = { .notifier_call = stop_before_suspend };

static int __init fl_init(void)
{
	int err = register_pm_notifier(&suspend_notifier);

	if (err)
		return err;
	err = misc_register(&device);
	if (err) {
		unregister_pm_notifier(&suspend_notifier);
		return err;
	}
	fl_debugfs_create();
	return 0;
}
module_init(fl_init);

static void __exit fl_exit(void)
{
	fl_debugfs_remove();
	misc_deregister(&device);
	unregister_pm_notifier(&suspend_notifier);
	mutex_lock(&fl_recording_lock);
	fl_recording_discard();
	mutex_unlock(&fl_recording_lock);
	fl_file_puts_flush();
	fl_direct_exit();
}
module_exit(fl_exit);

MODULE_DESCRIPTION("Records where page-fault and exec time goes");
MODULE_LICENSE("GPL");
