// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "exec.h"
#include "fault.h"
#include "trigger.h"
#include "writer.h"

/* For the rare path that is too long for a slot. */
static DEFINE_PER_CPU(char[FL_PATH_MAX], long_path);

static u8 copy_short(char destination[FL_SHORT_PATH], const char *text)
{
	u8 size = strnlen(text, FL_SHORT_PATH - 1);

	memcpy(destination, text, size);
	return size;
}

/* A fault here is of our making and not the task's. */
static long read_user_path(struct fl_exec *exec, char *destination, long size)
{
	struct fl_slot *slot = container_of(exec, struct fl_slot, exec);
	long length;

	WRITE_ONCE(slot->reading_path, true);
	pagefault_disable();
	length = strncpy_from_user(destination, exec->user_path, size);
	pagefault_enable();
	WRITE_ONCE(slot->reading_path, false);
	return length;
}

/* Not at entry: only the kernel's own copy is sure to have brought the string into memory. */
static void read_path(struct fl_exec *exec)
{
	long length = read_user_path(exec, exec->path, FL_SHORT_PATH);

	if (length < 0)
		return;
	exec->path_size = min(length, FL_SHORT_PATH - 1L);
	exec->flags = FL_EXEC_HAS_PATH | (length == FL_SHORT_PATH ? FL_EXEC_PATH_CUT : 0);
}

void fl_exec_begin(struct fl_slot *slot, const char __user *user_path, const char *kernel_path)
{
	struct fl_exec *exec = &slot->exec;
	u64 now;

	fl_faults_abandon(slot);
	exec->off_cpu = (struct fl_off_cpu){};
	exec->user_path = user_path;
	exec->old_tid = slot->tid;
	exec->flags = kernel_path ? FL_EXEC_HAS_PATH : 0;
	exec->path_size = kernel_path ? copy_short(exec->path, kernel_path) : 0;
	exec->interpreter_size = 0;
	exec->steps[0] = FL_STEP_PREPARE;
	exec->step_count = 1;
	now = fl_now();
	/* Pairs with fl_exec_copy_open(). */
	smp_store_release(&exec->start, now);
	fl_write_instant(slot, FL_REC_EXEC_BEGIN, 0, 0, now);
}

void fl_exec_step(struct fl_slot *slot, enum fl_exec_step step)
{
	struct fl_exec *exec = &slot->exec;
	enum fl_exec_step previous = (u8)exec->steps[exec->step_count - 1];

	/* Once the old address space is going, the pointer means nothing. */
	if (!exec->flags && max(step, previous) < FL_STEP_TEARDOWN)
		read_path(exec);
	if (step == FL_STEP_MAP)
		fl_places_reset(slot);
	/* Opening an interpreter, and giving it arguments, belong to reading the header. */
	if (step == previous || (previous >= FL_STEP_HEADER && step < previous) ||
	    exec->step_count == FL_MAX_PHASES)
		return;
	exec->steps[exec->step_count] = (fl_now() - exec->start) << FL_STEP_BITS | step;
	/* Pairs with fl_exec_copy_open(). */
	smp_store_release(&exec->step_count, exec->step_count + 1);
}

void fl_exec_loaded(struct fl_slot *slot, const struct linux_binprm *bprm)
{
	struct fl_exec *exec = &slot->exec;

	if (bprm->interp != bprm->filename)
		exec->interpreter_size = copy_short(exec->interpreter, bprm->interp);
	if (!exec->flags) {
		exec->path_size = copy_short(exec->path, bprm->filename);
		exec->flags = FL_EXEC_HAS_PATH;
	}
	/* The new stack has the whole path. */
	exec->user_path = (const char __user *)bprm->exec;
}

/* How much of each variable part a record has. */
struct extent {
	const char *path;
	u16 path_size;
	u8 interpreter_size;
	u8 step_count;
};

static struct extent extent_of(const struct fl_exec *exec)
{
	return (struct extent){
		.path = exec->path,
		.path_size = READ_ONCE(exec->path_size),
		.interpreter_size = READ_ONCE(exec->interpreter_size),
		/* Pairs with fl_exec_step(). */
		.step_count = smp_load_acquire(&exec->step_count),
	};
}

static size_t record_size(const struct extent *extent)
{
	return sizeof(struct fl_rec_exec) + extent->step_count * sizeof(u64) + extent->path_size +
	       extent->interpreter_size;
}

static void fill_record(struct fl_rec_exec *record, const struct fl_exec *exec,
			const struct extent *extent, int result)
{
	void *tail = (void *)record + sizeof(*record);

	record->result = result;
	record->start = exec->start;
	record->blocked = exec->off_cpu.blocked;
	record->runnable = exec->off_cpu.runnable;
	record->old_tid = exec->old_tid;
	record->path_size = extent->path_size;
	record->interpreter_size = extent->interpreter_size;
	record->step_count = extent->step_count;
	memcpy(tail, exec->steps, extent->step_count * sizeof(u64));
	tail += extent->step_count * sizeof(u64);
	memcpy(tail, extent->path, extent->path_size);
	memcpy(tail + extent->path_size, exec->interpreter, extent->interpreter_size);
}

static void read_long_path(struct fl_exec *exec, struct extent *extent)
{
	char *path = *this_cpu_ptr(&long_path);
	long length = read_user_path(exec, path, FL_PATH_MAX);

	if (length < extent->path_size || memcmp(path, exec->path, extent->path_size))
		return;
	extent->path = path;
	extent->path_size = length;
	if (length < FL_PATH_MAX)
		exec->flags &= ~FL_EXEC_PATH_CUT;
}

void fl_exec_end(struct fl_slot *slot, int result)
{
	struct fl_exec *exec = &slot->exec;
	struct fl_rec_exec *record;
	struct extent extent;
	u64 now;

	/* It failed before its first step. */
	if (!exec->flags && exec->step_count == 1)
		read_path(exec);
	extent = extent_of(exec);
	if (exec->flags & FL_EXEC_PATH_CUT)
		read_long_path(exec, &extent);

	now = fl_now();
	record = fl_write_begin(slot, FL_REC_EXEC, exec->flags, record_size(&extent), now);
	if (record) {
		fill_record(record, exec, &extent, result);
		fl_write_end();
	}
	fl_trigger_check(FL_TRIGGER_EXEC, slot, exec->start, now);
	WRITE_ONCE(exec->start, 0);
}

size_t fl_exec_copy_open(const struct fl_slot *slot, u64 now, struct fl_rec_exec *record)
{
	const struct fl_exec *exec = &slot->exec;
	/* Pairs with fl_exec_begin(). */
	u64 start = smp_load_acquire(&exec->start);
	struct extent extent = extent_of(exec);
	size_t size;

	if (!start || start > now)
		return 0;
	size = fl_record_init(record, FL_REC_EXEC, exec->flags | FL_EXEC_OPEN,
			      record_size(&extent));
	record->time = now;
	fill_record(record, exec, &extent, 0);
	/* If it has ended meanwhile, the copy may be torn. */
	smp_rmb();
	return READ_ONCE(exec->start) == start ? size : 0;
}
