/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own small files, in /proc, /sys and the like. */
#ifndef FL_RECORD_KERNEL_FILES_H
#define FL_RECORD_KERNEL_FILES_H

#include "base/buf.h"

/* Replace @text with the file at the formatted path. Gives it without a last newline, or NULL. */
char *fl_read_kernel_file(struct fl_buf *text, const char *fmt, ...) FL_PRINTF(2, 3);
/* The number after @key in @text, whose lines are like "key 12" or "key:  12 kB"; or FL_UNKNOWN. */
u64 fl_keyed_number(const char *text, const char *key);

/* Where a file system of this type is mounted, for the caller to free; or NULL. */
char *fl_find_mount(const char *type);

#endif
