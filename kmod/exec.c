// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/sched/task_stack.h>

#include "cpu_time.h"
#include "exec.h"
#include "operation.h"
#include "tasks.h"
#include "user_memory.h"
#include "writer.h"

/* Not at entry: only the kernel's own copy is sure to have brought the string into memory. */
static void read_path(struct fl_slot *slot)
{
	struct fl_operation *exec = &slot->operation;
	long length = fl_read_user_string(slot, exec->path, exec->exec.user_path, FL_SHORT_PATH);

	if (length < 0)
		return;
	exec->path_size = min(length, FL_SHORT_PATH - 1L);
	exec->flags = FL_EXEC_HAS_PATH | (length == FL_SHORT_PATH ? FL_EXEC_PATH_CUT : 0);
}

static void take_path(struct fl_operation *exec, const char *path)
{
	exec->path_size = fl_copy_short_path(exec->path, path);
	exec->flags = FL_EXEC_HAS_PATH;
}

void fl_exec_begin(struct fl_slot *slot, const char __user *user_path, const char *kernel_path)
{
	struct fl_operation *exec = fl_operation_prepare(slot, FL_OPERATION_EXEC);
	u64 now;

	exec->exec.user_path = user_path;
	exec->exec.old_tid = slot->identity.tid;
	if (kernel_path)
		take_path(exec, kernel_path);
	now = fl_operation_start(slot, true);
	exec->exec.cpu_time_ns = fl_cpu_time_at(slot, now);
	fl_write_instant(slot, FL_REC_EXEC_BEGIN, 0, 0, now);
}

void fl_exec_enter_phase(struct fl_slot *slot, enum fl_exec_step phase)
{
	struct fl_operation *exec = &slot->operation;
	enum fl_exec_step previous = fl_operation_phase(exec);

	/* Once the old address space is going, the pointer means nothing. */
	if (!exec->flags && max(phase, previous) < FL_STEP_TEARDOWN)
		read_path(slot);
	if (phase == FL_STEP_MAP)
		fl_task_replaced(slot);
	/* Opening an interpreter, and giving it arguments, belong to reading the header. */
	if (previous < FL_STEP_HEADER || phase > previous)
		fl_operation_enter_phase(exec, phase);
}

static void write_program(struct fl_slot *slot, const struct linux_binprm *bprm)
{
	const struct mm_struct *mm = current->mm;
	u8 flags = slot->program.loading ? FL_PROGRAM_HAS_LOADER : 0;
	size_t whole = mm->arg_end - mm->arg_start, size = 0;
	struct fl_rec_program *record;
	u64 now = fl_now();

	if (fl_wants(FL_RECORD_ARGUMENTS))
		size = min_t(size_t, whole, FL_MAX_ARGUMENTS_SIZE);
	record = fl_write_begin(slot, FL_REC_PROGRAM, flags, sizeof(*record) + size, now);
	if (!record)
		return;
	record->fields_size = sizeof(*record);
	record->arguments_size = 0;
	record->cpu_time_ns = fl_in_operation(slot, FL_OPERATION_EXEC) ?
				      slot->operation.exec.cpu_time_ns :
				      fl_cpu_time_at(slot, now);
	record->argument_count = bprm->argc;
	record->reserved = 0;
	if (size && fl_read_user(slot, record + 1, (const void __user *)mm->arg_start, size)) {
		record->arguments_size = size;
		record->head.flags |= FL_PROGRAM_HAS_ARGUMENTS |
				      (size < whole ? FL_PROGRAM_ARGUMENTS_CUT : 0);
	} else {
		memset((void *)record + sizeof(*record), 0, size);
	}
	fl_write_end();
}

static bool is_own_code(unsigned long ip)
{
	return ip >= current->mm->start_code && ip < current->mm->end_code;
}

/* AT_BASE, which the kernel puts early in the vector. ULONG_MAX for a 32-bit program. */
static unsigned long loader_base(void)
{
	const unsigned long *vector = current->mm->saved_auxv;
	int i;

	for (i = 0; i < AT_VECTOR_SIZE - 1 && vector[i] != AT_NULL; i += 2)
		if (vector[i] == AT_BASE)
			return vector[i + 1];
	return ULONG_MAX;
}

void fl_exec_loaded(struct fl_slot *slot, const struct linux_binprm *bprm, u32 exe)
{
	struct fl_operation *exec = &slot->operation;

	fl_task_replaced(slot);
	slot->program.exe = exe;
	slot->program.exe_known = exe;
	slot->program.stack_top = current->mm->start_stack;
	if (fl_wants(FL_RECORD_OPERATIONS)) {
		slot->program.loader_base = loader_base();
		slot->program.loading = !is_own_code(task_pt_regs(current)->ip);
		write_program(slot, bprm);
	}
	if (!fl_in_operation(slot, FL_OPERATION_EXEC))
		return;
	if (bprm->interp != bprm->filename)
		exec->interpreter_size = fl_copy_short_path(exec->interpreter, bprm->interp);
	if (!exec->flags)
		take_path(exec, bprm->filename);
	/* The new stack has the whole path. */
	exec->exec.user_path = (const char __user *)bprm->exec;
}

void fl_exec_check_entry(struct fl_slot *slot, const struct fl_fault *fault)
{
	bool first_fetch = (fault->word & FL_FAULT_FETCH) && fault->address == fault->ip;

	if (!is_own_code(fault->ip))
		return;
	local_irq_disable();
	slot->program.loading = false;
	/* A sample or a wait may have been written since the fault began. */
	fl_cpu_time_write(slot, first_fetch ? FL_MOMENT_ENTRY : FL_MOMENT_AFTER_ENTRY,
			  max(fault->start, fl_writer_latest_time()));
	local_irq_enable();
}

size_t fl_exec_size(const struct fl_operation *exec, u16 path_size)
{
	return sizeof(struct fl_rec_exec) + exec->phase_count * sizeof(u64) + path_size +
	       exec->interpreter_size;
}

void fl_exec_fill(struct fl_rec_exec *record, const struct fl_operation *exec, const char *path,
		  u16 path_size, int result)
{
	u64 *phases = (void *)record + sizeof(*record);
	char *text = (char *)(phases + exec->phase_count);
	int i;

	record->result = result;
	record->start = exec->start;
	record->blocked = exec->spent.blocked;
	record->runnable = exec->spent.runnable;
	record->old_tid = exec->exec.old_tid;
	record->path_size = path_size;
	record->interpreter_size = exec->interpreter_size;
	record->step_count = exec->phase_count;
	for (i = 0; i < exec->phase_count; i++)
		phases[i] = exec->phases[i];
	memcpy(text, path, path_size);
	memcpy(text + path_size, exec->interpreter, exec->interpreter_size);
}

/* For the rare path that is too long for a slot. Gives its size, or 0 if it cannot be had. */
static u16 read_long_path(struct fl_slot *slot, char path[FL_PATH_MAX])
{
	struct fl_operation *exec = &slot->operation;
	long length = fl_read_user_string(slot, path, exec->exec.user_path, FL_PATH_MAX);

	if (length < exec->path_size || memcmp(path, exec->path, exec->path_size))
		return 0;
	if (length < FL_PATH_MAX)
		exec->flags &= ~FL_EXEC_PATH_CUT;
	return length;
}

void fl_exec_write(struct fl_slot *slot, int result, u64 now)
{
	struct fl_scratch *scratch = slot->buffer->scratch;
	struct fl_operation *exec = &slot->operation;
	struct fl_rec_exec *record;
	u16 long_size = 0, path_size;

	/* It failed before its first phase was over. */
	if (!exec->flags && exec->phase_count == 1)
		read_path(slot);
	if ((exec->flags & FL_EXEC_PATH_CUT) && scratch)
		long_size = read_long_path(slot, scratch->path);
	path_size = long_size ?: exec->path_size;
	record = fl_write_begin(slot, FL_REC_EXEC, exec->flags, fl_exec_size(exec, path_size), now);
	if (record) {
		fl_exec_fill(record, exec, long_size ? scratch->path : exec->path, path_size,
			     result);
		fl_write_end();
	}
}
