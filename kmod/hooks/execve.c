// SPDX-License-Identifier: GPL-2.0
/* Execs: every way in, since a failure may get no further than that, and the start of each phase.
 */
#include <linux/binfmts.h>
#include <trace/events/sched.h>

#include "../code_map.h"
#include "../exec.h"
#include "../operation.h"
#include "hooks.h"
#include "syscall.h"

static bool begin(unsigned long user_path, const char *kernel_path)
{
	fl_with_current_slot(slot,
			     fl_exec_begin(slot, (const char __user *)user_path, kernel_path));
	/* Its stack may just have been taken, and its mappings are about to go. */
	fl_code_map_prepare(false);
	return true;
}

static bool on_execve(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	return begin(fl_syscall_argument(regs, 0), NULL);
}

static bool on_execveat(const struct fl_site *site, unsigned long regs, unsigned long unused)
{
	return begin(fl_syscall_argument(regs, 1), NULL);
}

static bool on_kernel_execve(const struct fl_site *site, unsigned long path, unsigned long unused)
{
	return begin(0, (const char *)path);
}

static void on_return(const struct fl_site *site, long result)
{
	fl_operation_return(FL_OPERATION_EXEC, (int)result);
}

static bool on_phase(const struct fl_site *site, unsigned long first, unsigned long second)
{
	fl_with_current_slot(slot, {
		if (fl_in_operation(slot, FL_OPERATION_EXEC))
			fl_exec_enter_phase(slot, site->value);
	});
	return false;
}

static void on_loaded(void *data, struct task_struct *task, pid_t old_pid,
		      struct linux_binprm *bprm)
{
	u32 exe;

	if (!fl_current_slot())
		return;
	fl_slot_hold();
	exe = fl_code_id_now(bprm->file);
	fl_slot_release();
	fl_with_current_slot(slot, fl_exec_loaded(slot, bprm, exe));
}

static struct fl_tracepoint tracepoints[] = { FL_TRACEPOINT(sched_process_exec, on_loaded), {} };

static const struct fl_site sites[] = {
	{ "__x64_sys_execve", on_execve, on_return, .flags = FL_SITE_HOT | FL_SITE_REQUIRED },
	{ "__x64_sys_execveat", on_execveat, on_return, .flags = FL_SITE_HOT },
	{ "__ia32_compat_sys_execve", on_execve, on_return,
	  .flags = FL_SITE_HOT | FL_SITE_MAY_LACK },
	{ "__ia32_compat_sys_execveat", on_execveat, on_return,
	  .flags = FL_SITE_HOT | FL_SITE_MAY_LACK },
	{ "__x64_compat_sys_execve", on_execve, on_return,
	  .flags = FL_SITE_HOT | FL_SITE_MAY_LACK },
	{ "__x64_compat_sys_execveat", on_execveat, on_return,
	  .flags = FL_SITE_HOT | FL_SITE_MAY_LACK },
	{ "kernel_execve", on_kernel_execve, on_return, .flags = FL_SITE_ARGUMENTS },

	/* Their order differs: Linux 6.1 opens the file after copying the arguments, and 6.12
	   before. */
	{ "do_open_execat", on_phase, .value = FL_STEP_OPEN },
	{ "copy_string_kernel", on_phase, .value = FL_STEP_ARGS },
	{ "sched_exec", on_phase, .value = FL_STEP_PREPARE },
	{ "security_bprm_creds_for_exec", on_phase, .value = FL_STEP_HEADER },
	{ "begin_new_exec", on_phase, .value = FL_STEP_TEARDOWN },
	{ "setup_new_exec", on_phase, .value = FL_STEP_MAP },
	{ "finalize_exec", on_phase, .value = FL_STEP_FINISH },
	{},
};

const struct fl_hooks fl_exec_hooks = { tracepoints, sites };
