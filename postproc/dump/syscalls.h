/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the x86-64 system calls that can hold mmap_lock. The reader may run on any machine. */
#ifndef FL_DUMP_SYSCALLS_H
#define FL_DUMP_SYSCALLS_H

#include "base/context.h"

/* Any other call is named by its number. The result lasts as long as @context. */
const char *fl_syscall_name(struct fl_context *context, int number);

#endif
