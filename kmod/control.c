// SPDX-License-Identifier: GPL-2.0
/*
 * debugfs `control` and the character device, which include/faultline/control.h describes.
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

#include "access.h"
#include "buffers.h"
#include "control.h"
#include "late_put.h"
#include "marks.h"
#include "recording.h"
#include "snapshot.h"
#include "wakeup.h"

#define RELEASED_FLAGS (FL_RECORD_OVERWRITE | FL_RECORD_ALL_WAITS)

static bool owns_recording(const struct file *file)
{
	/* Pairs with the release in fl_recording_start(). */
	return smp_load_acquire(&fl_recording.owner) == file;
}

/* Of a structure that starts with its size. @size is that of its first version. */
static int copy_sized(void *destination, size_t size, const void __user *source)
{
	u32 user_size;

	if (get_user(user_size, (const u32 __user *)source))
		return -EFAULT;
	if (user_size > PAGE_SIZE)
		return -E2BIG;
	return user_size < size ? -EINVAL :
				  copy_struct_from_user(destination, size, source, user_size);
}

static int start(struct file *file, struct fl_request *request)
{
	const struct fl_setup *setup = &request->setup;
	int err;

	if (setup->config.version != FL_FORMAT_VERSION)
		return -EPROTO;
	if (setup->config.functions_size > FL_MAX_FUNCTIONS_SIZE ||
	    setup->pid_count > FL_MAX_TARGETS)
		return -EINVAL;
	request->functions = memdup_user_nul(u64_to_user_ptr(setup->config.functions),
					     setup->config.functions_size);
	if (IS_ERR(request->functions))
		return PTR_ERR(request->functions);
	request->pids = memdup_user(u64_to_user_ptr(setup->pids), setup->pid_count * sizeof(s32));
	err = PTR_ERR_OR_ZERO(request->pids);
	if (err)
		goto free_functions;
	err = mutex_lock_killable(&fl_recording_lock);
	if (!err) {
		err = fl_recording_start(request, file);
		mutex_unlock(&fl_recording_lock);
	}
	kfree(request->pids);
free_functions:
	kfree(request->functions);
	return err;
}

static int start_with_config(struct file *file, const struct fl_config __user *config)
{
	struct fl_request request = {};

	if (copy_from_user(&request.setup.config, config, sizeof(*config)))
		return -EFAULT;
	if (request.setup.config.version == FL_FORMAT_VERSION &&
	    (request.setup.config.flags & ~RELEASED_FLAGS))
		return -EINVAL;
	return start(file, &request);
}

static int start_with_setup(struct file *file, const struct fl_setup __user *setup)
{
	struct fl_request request;

	return copy_sized(&request.setup, sizeof(*setup), setup) ?: start(file, &request);
}

/* Copy out the entry whose id is in @user_info. Gives its held file, NULL, or an error. */
static struct file *give_entry(struct fl_file_info __user *user_info, char __user *user_path,
			       s32 __user *user_fd)
{
	struct fl_file_info info;
	struct file *held;
	char *path;
	int err;
	u32 id;

	if (get_user(id, &user_info->id))
		return ERR_PTR(-EFAULT);
	path = kmalloc(FL_PATH_MAX, GFP_KERNEL);
	err = path ? fl_file_get(id, &info, path) : -ENOMEM;
	if (!err && (copy_to_user(user_info, &info, sizeof(info)) ||
		     copy_to_user(user_path, path, info.path_size) || put_user(-1, user_fd)))
		err = -EFAULT;
	kfree(path);
	held = err ? ERR_PTR(err) : fl_file_take(id);
	fl_files_renew();
	return held;
}

/* A file of the reader's own, with the reader's rights, and not the one that the task opened. */
static void reopen(struct file *held, int flags, s32 __user *user_fd)
{
	struct file *file = dentry_open(file_user_path(held), flags, current_cred());
	int fd;

	if (IS_ERR(file))
		return;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd >= 0 && !put_user(fd, user_fd)) {
		fd_install(fd, file);
		return;
	}
	if (fd >= 0)
		put_unused_fd(fd);
	fput(file);
}

static int give_file(struct fl_file_request __user *request)
{
	struct file *held = give_entry(&request->info, request->path, &request->fd);

	if (IS_ERR_OR_NULL(held))
		return PTR_ERR_OR_ZERO(held);
	reopen(held, O_RDONLY | O_LARGEFILE | O_NONBLOCK, &request->fd);
	fput(held);
	return 0;
}

static int give_file_entry(struct fl_file_entry_request __user *request)
{
	struct file *held;
	int err = 0;
	u32 size;

	if (get_user(size, &request->size))
		return -EFAULT;
	if (size < sizeof(*request))
		return -EINVAL;
	held = give_entry(&request->info, request->path, &request->path_fd);
	if (IS_ERR_OR_NULL(held))
		return PTR_ERR_OR_ZERO(held);
	if (put_user(from_kuid_munged(current_user_ns(), held->f_cred->fsuid), &request->uid) ||
	    put_user(from_kgid_munged(current_user_ns(), held->f_cred->fsgid), &request->gid))
		err = -EFAULT;
	else
		reopen(held, O_PATH, &request->path_fd);
	fl_file_put_without_waiting(held);
	return err;
}

static int add_mark(const struct fl_mark_request __user *user_request)
{
	struct fl_mark_request request;
	int err = copy_sized(&request, sizeof(request), user_request);
	size_t size;

	if (err)
		return err;
	size = strnlen(request.name, FL_MARK_SIZE);
	if (request.reserved || !size || size == FL_MARK_SIZE)
		return -EINVAL;
	err = mutex_lock_killable(&fl_recording_lock);
	if (err)
		return err;
	err = fl_mark_from_kernel(request.name, size);
	mutex_unlock(&fl_recording_lock);
	return err;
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
		return fl_trigger_rearm(argument->triggers);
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
	/* These need no recording of the caller's own. */
	switch (command) {
	case FL_IOC_START:
		return start_with_config(file, user);
	case FL_IOC_SETUP:
		return start_with_setup(file, user);
	case FL_IOC_SYMBOL:
		return fl_check_lockdown() ?: give_symbol(user);
	case FL_IOC_SNAPSHOT:
		return fl_snapshot_open_fd();
	case FL_IOC_MARK:
		return add_mark(user);
	}
	if (_IOC_TYPE(command) != FL_IOC_TYPE)
		return -ENOTTY;
	if (!owns_recording(file))
		return -ENODATA;
	if (command == FL_IOC_FILE)
		return give_file(user);
	if (command == FL_IOC_FILE_ENTRY)
		return give_file_entry(user);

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
	if (fl_buffers_want_reader() || fl_files_want_reader() || fl_trigger_pending())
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
