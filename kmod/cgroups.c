// SPDX-License-Identifier: GPL-2.0
#include <linux/nsproxy.h>

#include "buffers.h"
#include "cgroups.h"
#include "files.h"

int fl_cgroup_get(struct cgroup **cgroup, int fd)
{
	struct cgroup *found = cgroup_get_from_fd(fd);

	if (IS_ERR(found))
		return -EBADF;
	*cgroup = found;
	return 0;
}

struct cgroup *fl_cgroup_get_own_root(void)
{
	struct cgroup *root = current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;

	css_get(&root->self);
	return root;
}

void fl_cgroup_put(struct cgroup *cgroup)
{
	if (cgroup)
		cgroup_put(cgroup);
}

bool fl_cgroup_has(struct cgroup *cgroup, struct task_struct *task)
{
	bool has;

	rcu_read_lock();
	has = task_under_cgroup_hierarchy(task, cgroup);
	rcu_read_unlock();
	return has;
}

/* Put a slash and @name before *@text. False if that would pass @limit. */
static bool prepend(char **text, const char *limit, const char *name)
{
	size_t size = strlen(name);

	if (*text - limit <= size)
		return false;
	*text -= size + 1;
	**text = '/';
	memcpy(*text + 1, name, size);
	return true;
}

/*
 * cgroup_path_ns() takes locks that the scheduler's hook must not. None is needed: a cgroup of the
 * unified hierarchy can be neither renamed nor moved. NULL if the path is too long.
 */
static const char *find_path(char buffer[FL_PATH_MAX], struct cgroup *cgroup, struct cgroup *root)
{
	char *text = buffer + FL_PATH_MAX - 1;
	int level;

	*text = '\0';
	for (; !cgroup_is_descendant(root, cgroup); cgroup = cgroup_parent(cgroup))
		if (!prepend(&text, buffer, fl_kernfs_name(cgroup->kn)))
			return NULL;
	for (level = cgroup->level; level < root->level; level++)
		if (!prepend(&text, buffer, ".."))
			return NULL;
	return *text ? text : "/";
}

u32 fl_cgroup_file_id(struct task_struct *task, struct cgroup *root)
{
	struct fl_scratch *scratch = this_cpu_read(fl_buffer.scratch);
	struct cgroup *cgroup;
	u32 id;

	rcu_read_lock();
	cgroup = task_dfl_cgroup(task);
	id = fl_files_find_cgroup(cgroup_id(cgroup));
	if (!id && scratch)
		id = fl_files_add_cgroup(cgroup_id(cgroup), find_path(scratch->path, cgroup, root));
	rcu_read_unlock();
	return id;
}
