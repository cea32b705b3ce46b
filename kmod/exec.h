/* SPDX-License-Identifier: GPL-2.0 */
/* What an exec has that other operations lack: a path, a new program, and that program's start. */
#ifndef FL_EXEC_H
#define FL_EXEC_H

#include "slot.h"

struct linux_binprm;

/* These four need interrupts off. */

/* One of the paths is NULL: a user-mode helper is started with a path in kernel memory. */
void fl_exec_begin(struct fl_slot *slot, const char __user *user_path, const char *kernel_path);
/* These two need an exec to be open. */
void fl_exec_enter_phase(struct fl_slot *slot, enum fl_exec_step phase);
void fl_exec_write(struct fl_slot *slot, int result, u64 now);
/* The task runs the file @exe now. Its exec may have begun before the recording. */
void fl_exec_loaded(struct fl_slot *slot, const struct linux_binprm *bprm, u32 exe);

/* The task is still thought to be in the loader, and @fault is from user mode. Interrupts on. */
void fl_exec_check_entry(struct fl_slot *slot, const struct fl_fault *fault);

size_t fl_exec_size(const struct fl_operation *exec, u16 path_size);
void fl_exec_fill(struct fl_rec_exec *record, const struct fl_operation *exec, const char *path,
		  u16 path_size, int result);

#endif
