// SPDX-License-Identifier: GPL-2.0
#include "model/filter.h"

#include <fnmatch.h>
#include <string.h>

/* A name that holds glob characters can still be typed as it is. */
static bool name_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

bool fl_filter_task(const struct fl_filter *filter, const struct fl_task *task)
{
	if (filter->comm && !(task->comm && name_matches(filter->comm, task->comm)))
		return false;
	for (size_t i = 0; i < filter->pid_count; i++)
		if (filter->pids[i] == task->pid || filter->pids[i] == task->tid)
			return true;
	return !filter->pid_count;
}

bool fl_filter_path(const struct fl_filter *filter, const char *path)
{
	const char *slash;

	if (!filter->file)
		return true;
	if (!path)
		return false;
	slash = strrchr(path, '/');
	return name_matches(filter->file, path) || (slash && name_matches(filter->file, slash + 1));
}

bool fl_filter_exec(const struct fl_filter *filter, const struct fl_op_event *exec)
{
	return fl_filter_duration(filter, exec->time.duration_ns) &&
	       fl_filter_time(filter, exec->time.start_ns) &&
	       (fl_filter_path(filter, exec->exec.path) ||
		fl_filter_path(filter, exec->exec.interpreter));
}
