/* SPDX-License-Identifier: GPL-2.0 */
/* An exec from its system call to its record. All but the last need interrupts off. */
#ifndef FL_EXEC_H
#define FL_EXEC_H

#include "slot.h"

struct linux_binprm;

/* One of the paths is NULL: a user-mode helper is started with a path in kernel memory. */
void fl_exec_begin(struct fl_slot *slot, const char __user *user_path, const char *kernel_path);
/* The rest need slot->exec.start to be set. */
void fl_exec_step(struct fl_slot *slot, enum fl_exec_step step);
void fl_exec_loaded(struct fl_slot *slot, const struct linux_binprm *bprm);
void fl_exec_end(struct fl_slot *slot, int result);

#define FL_EXEC_MAX_OPEN_SIZE \
	(sizeof(struct fl_rec_exec) + FL_MAX_PHASES * sizeof(u64) + 2 * FL_SHORT_PATH)

/* Build the record of an exec that is open on any CPU. Gives its size, or 0 if there is none. */
size_t fl_exec_copy_open(const struct fl_slot *slot, u64 now, struct fl_rec_exec *record);

#endif
