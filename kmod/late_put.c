// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/llist.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "late_put.h"

struct late_put {
	struct llist_node node;
	struct file *file;
};

static LLIST_HEAD(late_puts);

/* A kernel thread's fput() leaves the closing to the kernel's own worker, so this never waits. */
static void put_late(struct work_struct *work)
{
	struct late_put *put, *next;

	llist_for_each_entry_safe(put, next, llist_del_all(&late_puts), node) {
		fput(put->file);
		kfree(put);
	}
}
static DECLARE_WORK(late_put_work, put_late);

void fl_file_put_without_waiting(struct file *file)
{
	struct late_put *put = kmalloc(sizeof(*put), GFP_KERNEL);

	if (!put)
		return fput(file);
	put->file = file;
	llist_add(&put->node, &late_puts);
	schedule_work(&late_put_work);
}

void fl_file_puts_flush(void)
{
	flush_work(&late_put_work);
}
