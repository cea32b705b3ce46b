// SPDX-License-Identifier: GPL-2.0
#include <linux/bsearch.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "cgroups.h"
#include "target.h"

/* The walk up from an untraced task is made at each of its context switches. */
#define MAX_GENERATIONS 64

static int compare_addresses(const void *left, const void *right)
{
	unsigned long a = *(const unsigned long *)left, b = *(const unsigned long *)right;

	return (a > b) - (a < b);
}

static bool is_listed(const struct fl_target *target, struct task_struct *task)
{
	struct pid *process = task_tgid(task);

	return __inline_bsearch(&process, target->processes, target->process_count, sizeof(process),
				compare_addresses);
}

static bool has_listed_ancestor(const struct fl_target *target, struct task_struct *task)
{
	bool found = false;
	int i;

	rcu_read_lock();
	for (i = 0; i < MAX_GENERATIONS && !found && task->pid && pid_alive(task); i++) {
		task = rcu_dereference(task->real_parent);
		found = is_listed(target, task);
	}
	rcu_read_unlock();
	return found;
}

bool fl_target_admits(const struct fl_target *target, struct task_struct *task)
{
	return !target->cgroup || fl_cgroup_has(target->cgroup, task);
}

bool fl_target_has(const struct fl_target *target, struct task_struct *task)
{
	if (target->process_count)
		return is_listed(target, task) ||
		       (target->tree && has_listed_ancestor(target, task));
	return fl_target_admits(target, task) && (!target->pid_ns || fl_target_pid(target, task));
}

static int add_process(struct fl_target *target, pid_t tid)
{
	struct task_struct *task;
	struct pid *process;

	if (tid <= 0)
		return -EINVAL;
	rcu_read_lock();
	task = pid_task(find_vpid(tid), PIDTYPE_PID);
	process = task ? get_pid(task_tgid(task)) : NULL;
	rcu_read_unlock();
	if (!process)
		return -ESRCH;
	target->processes[target->process_count++] = process;
	return 0;
}

static int add_processes(struct fl_target *target, const struct fl_setup *setup, const s32 *pids)
{
	int err = 0;
	u32 i;

	target->processes = kcalloc(setup->pid_count + 1, sizeof(*target->processes), GFP_KERNEL);
	if (!target->processes)
		return -ENOMEM;
	if (setup->config.pid)
		err = add_process(target, setup->config.pid);
	for (i = 0; i < setup->pid_count && !err; i++)
		err = add_process(target, pids[i]);
	sort(target->processes, target->process_count, sizeof(*target->processes),
	     compare_addresses, NULL);
	return err;
}

int fl_target_init(struct fl_target *target, const struct fl_setup *setup, const s32 *pids)
{
	struct pid_namespace *pid_ns = task_active_pid_ns(current);
	int err;

	*target = (struct fl_target){ .tree = setup->target_flags & FL_TARGET_TREE };
	err = add_processes(target, setup, pids);
	if (!err && (setup->target_flags & FL_TARGET_CGROUP))
		err = fl_cgroup_get(&target->cgroup, setup->cgroup_fd);
	if (err) {
		fl_target_deinit(target);
		return err;
	}
	if (!(setup->config.flags & FL_RECORD_IDENTITY))
		return 0;
	if (pid_ns != &init_pid_ns)
		target->pid_ns = get_pid_ns(pid_ns);
	target->cgroup_root = fl_cgroup_get_own_root();
	return 0;
}

void fl_target_deinit(struct fl_target *target)
{
	u32 i;

	fl_cgroup_put(target->cgroup_root);
	if (target->pid_ns)
		put_pid_ns(target->pid_ns);
	fl_cgroup_put(target->cgroup);
	for (i = 0; i < target->process_count; i++)
		put_pid(target->processes[i]);
	kfree(target->processes);
}
