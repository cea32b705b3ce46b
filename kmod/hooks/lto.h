/* SPDX-License-Identifier: GPL-2.0 */
/* Finding functions in a kernel that was optimised at link time. These are slow, and may sleep. */
#ifndef FL_LTO_H
#define FL_LTO_H

#include <linux/types.h>

/*
 * ThinLTO renames a static function that another file's code has come to call: NAME.llvm.DIGITS.
 * The address of @name under such a name, or 0.
 */
unsigned long fl_find_promoted(const char *name);

/*
 * Whether @name, at @address, is a system call's entry that has been inlined where the calls are
 * dispatched. The function is still there and can be hooked, but nothing calls it.
 */
bool fl_syscall_is_inlined(const char *name, unsigned long address);
/*
 * What the dispatcher calls in place of that entry, or 0. It does not take the registers as its
 * argument, and every ABI may share it.
 */
unsigned long fl_find_syscall_body(const char *name);

#endif
