/* SPDX-License-Identifier: GPL-2.0 */
/* Letting go of a traced task's file, whose file system may be stuck. */
#ifndef FL_LATE_PUT_H
#define FL_LATE_PUT_H

struct file;

/* As fput(). But the last reference closes the file, which can wait, so a worker drops it. */
void fl_file_put_without_waiting(struct file *file);
/* Wait for those workers, before the module goes. */
void fl_file_puts_flush(void);

#endif
