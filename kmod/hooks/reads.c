// SPDX-License-Identifier: GPL-2.0
/* FL_RECORD_READS: reads through the page cache, and walks along paths and directories that block.
 */
#include <linux/uio.h>

#include "../fills.h"
#include "../operation.h"
#include "../running.h"
#include "hooks.h"

/* One that is part of something else, such as an exec, is no operation of its own. */
static bool begin(u8 type, struct file *file, struct fl_call_details call, const char *path)
{
	const struct fl_slot *traced = fl_current_slot();
	bool begun = false;

	if (!traced || fl_is_busy(traced))
		return false;
	call.file = file ? fl_read_file_id(file) : 0;
	fl_with_current_slot(slot, {
		struct fl_operation *operation = fl_operation_prepare(slot, type);

		operation->call = call;
		if (path) {
			operation->path_size = fl_copy_short_path(operation->path, path);
			operation->flags = path[operation->path_size] ? FL_OPERATION_PATH_CUT : 0;
		}
		fl_operation_start(slot, false);
		begun = true;
	});
	return begun;
}

static bool on_read(const struct fl_site *site, unsigned long control, unsigned long iterator)
{
	const struct kiocb *iocb = (const struct kiocb *)control;
	const struct fl_call_details call = {
		.offset = iocb->ki_pos,
		.length = iov_iter_count((const struct iov_iter *)iterator),
	};

	return begin(FL_OPERATION_READ, iocb->ki_filp, call, NULL);
}

static void on_read_return(const struct fl_site *site, long result)
{
	fl_operation_return(FL_OPERATION_READ, result);
}

static bool on_lookup(const struct fl_site *site, unsigned long directory, unsigned long name)
{
	const struct filename *filename = (const struct filename *)name;

	return !IS_ERR_OR_NULL(filename) &&
	       begin(FL_OPERATION_LOOKUP, NULL, (struct fl_call_details){}, filename->name);
}

static bool on_readdir(const struct fl_site *site, unsigned long file, unsigned long context)
{
	return begin(FL_OPERATION_READDIR, (struct file *)file, (struct fl_call_details){}, NULL);
}

/* Most never leave the CPU or read anything, and those have no record. */
static void end_if_blocked(u8 type, long result)
{
	fl_with_current_slot(slot, {
		if (fl_in_operation(slot, type) && !slot->operation.spent.blocked &&
		    !slot->operation.spent.runnable && !slot->operation.spent.work.read_bytes)
			fl_operation_reset(&slot->operation);
	});
	fl_operation_return(type, result);
}

static void on_open_return(const struct fl_site *site, long file)
{
	end_if_blocked(FL_OPERATION_LOOKUP, PTR_ERR_OR_ZERO((void *)file));
}

static void on_walk_return(const struct fl_site *site, long result)
{
	end_if_blocked(site->value, (int)result);
}

static_assert(__same_type(filemap_read, ssize_t(struct kiocb *, struct iov_iter *, ssize_t)));

#define READS FL_RECORD_READS

static const struct fl_site sites[] = {
	{ "filemap_read", on_read, on_read_return, 0, READS, FL_SITE_ARGUMENTS },
	/* Linux 7.0 renamed the first of these to the second. */
	{ "do_filp_open", on_lookup, on_open_return, 0, READS,
	  FL_SITE_ARGUMENTS | FL_SITE_MAY_LACK },
	{ "do_file_open", on_lookup, on_open_return, 0, READS,
	  FL_SITE_ARGUMENTS | FL_SITE_MAY_LACK },
	{ "filename_lookup", on_lookup, on_walk_return, FL_OPERATION_LOOKUP, READS,
	  FL_SITE_ARGUMENTS },
	{ "iterate_dir", on_readdir, on_walk_return, FL_OPERATION_READDIR, READS,
	  FL_SITE_ARGUMENTS },
	{},
};

const struct fl_hooks fl_read_hooks = { .sites = sites };
