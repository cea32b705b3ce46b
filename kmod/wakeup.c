// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>

#include "wakeup.h"

DECLARE_WAIT_QUEUE_HEAD(fl_reader_queue);

static void wake(struct irq_work *work)
{
	wake_up_interruptible(&fl_reader_queue);
}
static DEFINE_IRQ_WORK(wake_work, wake);

void fl_wake_reader(void)
{
	irq_work_queue(&wake_work);
}

void fl_wakeups_flush(void)
{
	irq_work_sync(&wake_work);
}
