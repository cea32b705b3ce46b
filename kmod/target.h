/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks a recording is for, and the namespaces in which it names them. */
#ifndef FL_TARGET_H
#define FL_TARGET_H

#include <linux/sched.h>
#include <faultline/control.h>

struct cgroup;

struct fl_target {
	struct pid **processes; /* sorted by address */
	u32 process_count;
	bool tree;
	struct cgroup *cgroup;
	struct pid_namespace *pid_ns; /* NULL for the initial one */
	struct cgroup *cgroup_root; /* where the paths of cgroups start */
};

/* As the calling task sees things. @pids are those that @setup points at, in kernel memory. */
int fl_target_init(struct fl_target *target, const struct fl_setup *setup, const s32 *pids);
void fl_target_deinit(struct fl_target *target);

/* The rest are for any context. */

/* Whether @task is wanted for its own sake. A traced task's child is wanted without that. */
bool fl_target_has(const struct fl_target *target, struct task_struct *task);
/* False only if there is a target cgroup, and @task is not in it. */
bool fl_target_admits(const struct fl_target *target, struct task_struct *task);

static inline s32 fl_target_pid(const struct fl_target *target, struct task_struct *task)
{
	return likely(!target->pid_ns) ? task->tgid : task_tgid_nr_ns(task, target->pid_ns);
}

static inline s32 fl_target_tid(const struct fl_target *target, struct task_struct *task)
{
	return likely(!target->pid_ns) ? task->pid : task_pid_nr_ns(task, target->pid_ns);
}

#endif
