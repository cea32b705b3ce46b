// SPDX-License-Identifier: GPL-2.0
/*
 * `control`, which include/faultline/control.h describes.
 *
 * User memory is never touched under fl_recording_lock: a fault there could sleep for ever, and
 * would take mmap_lock inside it. A recording's memory cannot go while its owner is open, so
 * mmap() and poll() need no lock.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "buffers.h"
#include "debugfs.h"
#include "files.h"
#include "recording.h"
#include "trigger.h"
#include "wakeup.h"

static bool owns_recording(const struct file *file)
{
	/* Pairs with the release in fl_recording_start(). */
	return smp_load_acquire(&fl_recording.owner) == file;
}

static int start(struct file *file, const struct fl_config __user *user_config)
{
	struct fl_config config;
	char *functions;
	int err;

	if (copy_from_user(&config, user_config, sizeof(config)))
		return -EFAULT;
	if (config.version != FL_FORMAT_VERSION)
		return -EPROTO;
	if (config.functions_size > FL_MAX_FUNCTIONS_SIZE)
		return -EINVAL;
	functions = memdup_user_nul(u64_to_user_ptr(config.functions), config.functions_size);
	if (IS_ERR(functions))
		return PTR_ERR(functions);
	err = mutex_lock_killable(&fl_recording_lock);
	if (!err) {
		err = fl_recording_start(&config, functions, file);
		mutex_unlock(&fl_recording_lock);
	}
	kfree(functions);
	return err;
}

/* A file of the reader's own, with the reader's rights, and not the one that the task opened. */
static struct file *reopen_held(u32 id)
{
	struct file *held = fl_file_take(id);
	struct file *file;

	if (!held)
		return NULL;
	file = dentry_open(file_user_path(held), O_RDONLY | O_LARGEFILE | O_NONBLOCK,
			   current_cred());
	fput(held);
	return IS_ERR(file) ? NULL : file;
}

static int give_file(struct fl_file_request __user *request)
{
	const struct fl_file_info *info;
	struct file *file;
	const char *path;
	int fd;
	u32 id;

	if (get_user(id, &request->info.id))
		return -EFAULT;
	info = fl_file_get(id, &path);
	if (!info)
		return -ENOENT;
	if (copy_to_user(&request->info, info, sizeof(*info)) ||
	    copy_to_user(request->path, path, info->path_size) || put_user(-1, &request->fd))
		return -EFAULT;

	file = reopen_held(id);
	if (!file)
		return 0;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd >= 0 && !put_user(fd, &request->fd)) {
		fd_install(fd, file);
		return 0;
	}
	if (fd >= 0)
		put_unused_fd(fd);
	fput(file);
	return 0;
}

static noinline int give_symbol(struct fl_symbol_request __user *request)
{
	char text[KSYM_SYMBOL_LEN];
	u64 address;

	static_assert(sizeof(text) <= sizeof(request->text));
	if (get_user(address, &request->address))
		return -EFAULT;
	return copy_to_user(request->text, text, sprint_symbol(text, address) + 1) ? -EFAULT : 0;
}

union argument {
	struct fl_info info;
	struct fl_totals totals;
	struct fl_ring_position position;
	u64 triggers;
};

static int advance(struct fl_ring_position *position)
{
	struct fl_ring *ring;

	if (position->cpu >= nr_cpu_ids || (fl_recording.info.flags & FL_RECORD_OVERWRITE))
		return -EINVAL;
	position->produced = 0;
	if (!cpu_possible(position->cpu))
		return 0;
	ring = &per_cpu(fl_buffer, position->cpu).ring;
	position->produced = fl_ring_produced(ring);
	return fl_ring_consume(ring, position->consumed) ? 0 : -EINVAL;
}

static int run_locked(unsigned int command, union argument *argument)
{
	switch (command) {
	case FL_IOC_STOP:
		fl_recording_stop();
		return 0;
	case FL_IOC_INFO:
		argument->info = fl_recording.info;
		return 0;
	case FL_IOC_TOTALS:
		fl_recording_totals(&argument->totals);
		return 0;
	case FL_IOC_ADVANCE:
		return advance(&argument->position);
	case FL_IOC_FLUSH:
		fl_buffers_flush();
		return 0;
	case FL_IOC_REARM:
		if (fl_trigger_threshold == U64_MAX)
			return -EINVAL;
		fl_trigger_rearm(argument->triggers);
		return 0;
	default:
		return -ENOTTY;
	}
}

static long control_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	void __user *user = (void __user *)address;
	size_t size = _IOC_SIZE(command);
	union argument argument;
	int err = fl_check_privilege();

	if (err)
		return err;
	if (command == FL_IOC_START)
		return start(file, user);
	if (command == FL_IOC_SYMBOL)
		return give_symbol(user);
	if (_IOC_TYPE(command) != FL_IOC_TYPE)
		return -ENOTTY;
	if (!owns_recording(file))
		return -ENODATA;
	if (command == FL_IOC_FILE)
		return give_file(user);

	if (size > sizeof(argument))
		return -ENOTTY;
	if ((_IOC_DIR(command) & _IOC_WRITE) && copy_from_user(&argument, user, size))
		return -EFAULT;
	err = mutex_lock_killable(&fl_recording_lock);
	if (err)
		return err;
	err = run_locked(command, &argument);
	mutex_unlock(&fl_recording_lock);
	if (!err && (_IOC_DIR(command) & _IOC_READ) && copy_to_user(user, &argument, size))
		return -EFAULT;
	return err;
}

static int control_mmap(struct file *file, struct vm_area_struct *vma)
{
	return fl_check_privilege() ?: owns_recording(file) ? fl_buffer_mmap(vma) : -ENODATA;
}

static __poll_t control_poll(struct file *file, poll_table *table)
{
	if (!owns_recording(file))
		return EPOLLERR;
	poll_wait(file, &fl_reader_queue, table);
	if (fl_buffers_want_reader() || fl_files_any_held() || fl_trigger_pending())
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static int control_open(struct inode *inode, struct file *file)
{
	return fl_check_privilege() ?: stream_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	if (!owns_recording(file))
		return 0;
	mutex_lock(&fl_recording_lock);
	fl_recording_discard();
	mutex_unlock(&fl_recording_lock);
	return 0;
}

const struct file_operations fl_control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.release = control_release,
	.unlocked_ioctl = control_ioctl,
	.mmap = control_mmap,
	.poll = control_poll,
};
