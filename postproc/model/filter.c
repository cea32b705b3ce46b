// SPDX-License-Identifier: GPL-2.0
#include "model/filter.h"

#include <fnmatch.h>
#include <string.h>

#include "model/callers.h"

/* A name that holds glob characters can still be typed as it is. */
static bool name_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

bool fl_filter_cgroup(const struct fl_filter *filter, const char *cgroup)
{
	size_t size;

	if (!filter->cgroup || !cgroup)
		return !filter->cgroup;
	size = strlen(filter->cgroup);
	while (size && filter->cgroup[size - 1] == '/')
		size--;
	if (!strncmp(cgroup, filter->cgroup, size) && (!cgroup[size] || cgroup[size] == '/'))
		return true;
	/* The root is often left out. */
	return !fnmatch(filter->cgroup, cgroup + (*cgroup == '/' && *filter->cgroup != '/'),
			FNM_LEADING_DIR);
}

bool fl_filter_section(const struct fl_filter *filter, const char *section)
{
	return !filter->during || (section && name_matches(filter->during, section));
}

bool fl_filter_caller(const struct fl_filter *filter, const struct fl_location *caller)
{
	return !filter->caller ||
	       (caller && name_matches(filter->caller, caller->frame.function->name));
}

bool fl_filter_task(const struct fl_filter *filter, const struct fl_task *task)
{
	if (filter->comm && !(task->comm && name_matches(filter->comm, task->comm)))
		return false;
	if (!fl_filter_cgroup(filter, task->cgroup))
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

static bool file_passes(const struct fl_filter *filter, const struct fl_op_event *op)
{
	const struct fl_file *file = fl_op_file(op);

	if (op->type == FL_OP_EXEC)
		return fl_filter_path(filter, op->exec.path) ||
		       fl_filter_path(filter, op->exec.interpreter);
	return fl_filter_path(filter, file		       ? file->path :
				      op->type == FL_OP_LOOKUP ? op->read.path :
								 NULL);
}

bool fl_filter_operation(const struct fl_filter *filter, const struct fl_operation *op)
{
	const struct fl_op_event *event = op->event;

	return fl_filter_time(filter, event->time.start_ns) &&
	       fl_filter_duration(filter, event->time.duration_ns) &&
	       (event->type != FL_OP_FAULT || fl_filter_sort_of_fault(filter, op)) &&
	       fl_filter_section(filter, op->origin.section) &&
	       (!filter->file || file_passes(filter, event)) &&
	       (!filter->caller || fl_filter_caller(filter, fl_charged_caller(op)));
}

bool fl_filter_fill(const struct fl_filter *filter, const struct fl_fill *fill)
{
	const struct fl_file *file = fill->event->file;

	return fl_filter_time(filter, fill->time_ns) &&
	       fl_filter_section(filter, fill->origin.section) &&
	       fl_filter_path(filter, file ? file->path : NULL);
}

bool fl_filter_lone_wait(const struct fl_filter *filter, const struct fl_wait *wait)
{
	const struct fl_interval *time = &wait->event->time;
	const struct fl_named_stack *stack =
		filter->caller ? fl_name_stack(wait->origin.recording, wait->event->user_stack) :
				 NULL;

	return !fl_filter_describes_faults(filter) &&
	       fl_filter_duration(filter, time->duration_ns) &&
	       fl_filter_time(filter, time->start_ns) &&
	       fl_filter_section(filter, wait->origin.section) &&
	       fl_filter_task(filter, wait->origin.task) &&
	       fl_filter_caller(filter, stack ? stack->caller : NULL);
}
