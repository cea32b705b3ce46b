// SPDX-License-Identifier: GPL-2.0
/*
 * Execs: kretprobes on every way in, since a failure may never get further than that, and markers
 * on the functions that start each phase.
 */
#include <linux/binfmts.h>
#include <trace/events/sched.h>

#include "../exec.h"
#include "../files.h"
#include "../places.h"
#include "hooks.h"
#include "probes.h"

/* Execs at once, traced or not, before one is missed. The default loses most of a parallel build.
 */
#define MAX_ACTIVE 4096
#define MAX_ACTIVE_UNCOMMON 1024

static struct fl_return_probes entries;

static int begin(unsigned long user_path, const char *kernel_path)
{
	bool traced = false;

	fl_with_current_slot(slot, {
		fl_exec_begin(slot, (const char __user *)user_path, kernel_path);
		traced = true;
	});
	return !traced;
}

/* A system call's only argument is the caller's registers. */
static const struct pt_regs *caller(struct pt_regs *probed)
{
	return (void *)regs_get_kernel_argument(probed, 0);
}

static int on_execve(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	return begin(caller(probed)->di, NULL);
}

static int on_execveat(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	return begin(caller(probed)->si, NULL);
}

static int on_ia32_execve(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	return begin((u32)caller(probed)->bx, NULL);
}

static int on_ia32_execveat(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	return begin((u32)caller(probed)->cx, NULL);
}

static int on_kernel_execve(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	return begin(0, (const char *)regs_get_kernel_argument(probed, 0));
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *probed)
{
	fl_with_current_slot(slot, {
		if (slot->exec.start)
			fl_exec_end(slot, regs_return_value(probed));
	});
	return 0;
}

static int on_step(struct kprobe *kprobe, struct pt_regs *probed)
{
	fl_with_current_slot(slot, {
		if (slot->exec.start)
			fl_exec_step(slot, fl_marker_value(kprobe));
	});
	return 0;
}

/* Also for an exec that began before the recording: the task's program has still changed. */
static void on_loaded(void *data, struct task_struct *task, pid_t old_pid,
		      struct linux_binprm *bprm)
{
	u32 exe;

	if (!fl_current_slot())
		return;
	fl_slot_hold();
	exe = fl_code_id_now(bprm->file);
	fl_slot_release();
	fl_with_current_slot(slot, {
		fl_places_reset(slot);
		slot->tid = task->pid;
		slot->exe = exe;
		slot->exe_known = exe;
		if (slot->exec.start)
			fl_exec_loaded(slot, bprm);
	});
}

static struct fl_tracepoint tracepoints[] = { FL_TRACEPOINT(sched_process_exec, on_loaded), {} };

/* Their order differs: Linux 6.1 opens the file after copying the arguments, and 6.12 before. */
static struct fl_marker markers[] = { { "do_open_execat", on_step, FL_STEP_OPEN },
				      { "copy_string_kernel", on_step, FL_STEP_ARGS },
				      { "sched_exec", on_step, FL_STEP_PREPARE },
				      { "security_bprm_creds_for_exec", on_step, FL_STEP_HEADER },
				      { "begin_new_exec", on_step, FL_STEP_TEARDOWN },
				      { "setup_new_exec", on_step, FL_STEP_MAP },
				      { "finalize_exec", on_step, FL_STEP_FINISH },
				      {} };

static int attach_entries(void)
{
	static const struct {
		const char *function;
		kretprobe_handler_t handler;
		int max_active;
		bool exists;
	} ways[] = {
		{ "__x64_sys_execve", on_execve, MAX_ACTIVE, true },
		{ "__x64_sys_execveat", on_execveat, MAX_ACTIVE_UNCOMMON, true },
		{ "__ia32_compat_sys_execve", on_ia32_execve, MAX_ACTIVE_UNCOMMON,
		  IS_ENABLED(CONFIG_IA32_EMULATION) },
		{ "__ia32_compat_sys_execveat", on_ia32_execveat, MAX_ACTIVE_UNCOMMON,
		  IS_ENABLED(CONFIG_IA32_EMULATION) },
		{ "__x64_compat_sys_execve", on_execve, MAX_ACTIVE_UNCOMMON,
		  IS_ENABLED(CONFIG_X86_X32_ABI) },
		{ "__x64_compat_sys_execveat", on_execveat, MAX_ACTIVE_UNCOMMON,
		  IS_ENABLED(CONFIG_X86_X32_ABI) },
		{ "kernel_execve", on_kernel_execve, MAX_ACTIVE_UNCOMMON, true },
	};
	int i, err = 0;

	for (i = 0; i < ARRAY_SIZE(ways) && !err; i++) {
		const struct kretprobe model = {
			.kp.symbol_name = ways[i].function,
			.entry_handler = ways[i].handler,
			.handler = on_return,
			.maxactive = ways[i].max_active,
		};

		err = ways[i].exists ? fl_return_probes_add(&entries, &model) : 0;
		if (err && err != -ENOMEM)
			pr_err("cannot probe %s: error %d\n", ways[i].function, err);
	}
	return err;
}

static int attach(const struct fl_hook_setup *setup)
{
	int err = attach_entries() ?: fl_probes_attach(tracepoints, markers, setup->info);

	if (err)
		fl_return_probes_detach(&entries);
	return err;
}

static void detach(void)
{
	fl_probes_detach(tracepoints, markers);
	fl_return_probes_detach(&entries);
}

static u64 missed(void)
{
	return fl_return_probes_missed(&entries);
}

const struct fl_hook_ops fl_exec_hook = { attach, detach, missed };
