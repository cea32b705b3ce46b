/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a dump's processes ran, as far as this machine has it: files, vDSO and JIT maps. */
#ifndef FL_DUMP_USER_CODE_H
#define FL_DUMP_USER_CODE_H

#include "dump/dump.h"
#include "dump/user_stacks.h"
#include "symbols/binary.h"

/* The caller sets the first three fields. The others start as zero. */
struct fl_user_code {
	const struct fl_dump *dump;
	/* NULL if @file cannot be had. The result is the callee's to close. */
	struct fl_binary *(*open)(struct fl_user_code *code, const struct fl_file *file);
	bool was_run_here; /* since the last boot, so that this machine's /tmp and vDSO are theirs
			    */

	struct fl_binary *vdso;
	bool vdso_sought;
	struct fl_map jits; /* by pid */
};

/* NULL if it cannot be had. */
struct fl_binary *fl_user_code_binary(struct fl_user_code *code, const struct fl_file *file);
/* Say that a process has run JIT code. @tail may be zeros. */
void fl_user_code_note_jit(struct fl_user_code *code, const struct fl_rec_task *task,
			   const struct fl_task_tail *tail, u32 uid);
/*
 * Name @where, which is JIT code of the process @pid if it has no file. False, with @names
 * untouched, if what would name it cannot be had. The strings last until the next call.
 */
bool fl_user_code_describe(struct fl_user_code *code, const struct fl_code *where, s32 pid,
			   struct fl_code_names *names);
void fl_user_code_deinit(struct fl_user_code *code);

#endif
