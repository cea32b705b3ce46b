/* SPDX-License-Identifier: GPL-2.0 */
/* Waking the reader from contexts that must not call the scheduler. */
#ifndef FL_WAKEUP_H
#define FL_WAKEUP_H

#include <linux/wait.h>

extern wait_queue_head_t fl_reader_queue;

/* Safe in any context, an NMI or the scheduler itself included. */
void fl_wake_reader(void);
/* Wait for wake-ups that are on their way. */
void fl_wakeups_flush(void);

#endif
