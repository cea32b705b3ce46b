/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups of the unified hierarchy. A kernel without any has only the stand-ins below. */
#ifndef FL_CGROUPS_H
#define FL_CGROUPS_H

#include <linux/cgroup.h>

#ifdef CONFIG_CGROUPS

/* -EBADF unless @fd is a directory of cgroup v2. */
int fl_cgroup_get(struct cgroup **cgroup, int fd);
/* The root of the calling task's cgroup namespace. */
struct cgroup *fl_cgroup_get_own_root(void);
/* Takes NULL too. */
void fl_cgroup_put(struct cgroup *cgroup);

/* Whether @task is in @cgroup or below it. For any context. */
bool fl_cgroup_has(struct cgroup *cgroup, struct task_struct *task);
/* The file id that names @task's cgroup from @root, or 0. Interrupts must be off. */
u32 fl_cgroup_file_id(struct task_struct *task, struct cgroup *root);

#else

static inline int fl_cgroup_get(struct cgroup **cgroup, int fd)
{
	return -EBADF;
}

static inline struct cgroup *fl_cgroup_get_own_root(void)
{
	return NULL;
}

static inline void fl_cgroup_put(struct cgroup *cgroup)
{
}

static inline bool fl_cgroup_has(struct cgroup *cgroup, struct task_struct *task)
{
	return false;
}

static inline u32 fl_cgroup_file_id(struct task_struct *task, struct cgroup *root)
{
	return 0;
}

#endif

#endif
