// SPDX-License-Identifier: GPL-2.0
/* The directory, and the two files that are for people: `enable` and `stats`. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "access.h"
#include "control.h"
#include "debugfs.h"
#include "recording.h"
#include "snapshot.h"

static struct dentry *directory;

static int enable_locked(bool on)
{
	static const struct fl_request everything = {
		.setup.config.flags = FL_RECORD_OVERWRITE,
		.setup.config.sample_hz = FL_DEFAULT_SAMPLE_HZ,
		.setup.config.ring_pages = FL_DEFAULT_RING_PAGES,
		.setup.config.max_tasks = FL_DEFAULT_TASKS_SYSTEM_WIDE,
		.setup.config.max_files = FL_DEFAULT_FILES,
		.functions = "",
	};

	if (fl_recording.owner)
		return -EBUSY;
	if (on == (fl_recording.state == FL_RUNNING))
		return 0;
	if (on)
		return fl_recording_start(&everything, NULL);
	fl_recording_stop();
	return 0;
}

static ssize_t enable_write(struct file *file, const char __user *text, size_t size, loff_t *offset)
{
	unsigned int value;
	int err = fl_check_privilege() ?: kstrtouint_from_user(text, size, 10, &value);

	if (err)
		return err;
	/* The parser looks only at the first few bytes. */
	if (value > 1 || size > sizeof("1\n") - 1)
		return -EINVAL;
	err = mutex_lock_killable(&fl_recording_lock);
	if (err)
		return err;
	err = enable_locked(value);
	mutex_unlock(&fl_recording_lock);
	return err ?: size;
}

static ssize_t enable_read(struct file *file, char __user *text, size_t size, loff_t *offset)
{
	const char *value = READ_ONCE(fl_recording.state) == FL_RUNNING ? "1\n" : "0\n";

	return fl_check_privilege() ?: simple_read_from_buffer(text, size, offset, value, 2);
}

static const struct file_operations enable_fops = {
	.owner = THIS_MODULE,
	.read = enable_read,
	.write = enable_write,
	.llseek = default_llseek,
};

static int stats_show(struct seq_file *out, void *unused)
{
	static const char *const states[] = { "idle", "recording", "stopped" };
	const struct fl_info *info = &fl_recording.info;
	struct fl_totals totals;
	int err = fl_check_privilege() ?: mutex_lock_killable(&fl_recording_lock);

	if (err)
		return err;
	fl_recording_totals(&totals);
	seq_printf(out, "state %s\n", states[fl_recording.state]);
	seq_printf(out, "format %d\n", FL_FORMAT_VERSION);
	if (fl_recording.state != FL_NO_RECORDING) {
		seq_printf(out, "mode %s\n",
			   info->flags & FL_RECORD_OVERWRITE ? "overwrite" : "stream");
		seq_printf(out, "hook %s\n", info->hook == FL_HOOK_DIRECT ? "direct" : "kretprobe");
		seq_printf(out, "clock %s\n", info->clock == FL_CLOCK_TSC ? "tsc" : "monotonic");
	}
	mutex_unlock(&fl_recording_lock);
	seq_printf(out, "events %llu\n", totals.events);
	seq_printf(out, "dropped %llu\n", totals.dropped);
	seq_printf(out, "missed %llu\n", totals.missed);
	seq_printf(out, "untraced_tasks %llu\n", totals.untraced_tasks);
	seq_printf(out, "files %u\n", totals.files);
	seq_printf(out, "unnamed_files %llu\n", totals.unnamed_files);
	seq_printf(out, "triggers %llu\n", totals.triggers);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

/*
 * The usual proxy would not forward mmap(). Doing without it is safe: the files go only when the
 * module does, and each open one holds the module.
 */
void fl_debugfs_create(void)
{
	static const struct {
		const char *name;
		umode_t mode;
		const struct file_operations *fops;
	} files[] = {
		{ "enable", 0600, &enable_fops },
		{ "stats", 0400, &stats_fops },
		{ "snapshot", 0400, &fl_snapshot_fops },
		{ "control", 0600, &fl_control_fops },
	};
	int i;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < ARRAY_SIZE(files); i++)
		debugfs_create_file_unsafe(files[i].name, files[i].mode, directory, NULL,
					   files[i].fops);
}

void fl_debugfs_remove(void)
{
	debugfs_remove(directory);
}
