// SPDX-License-Identifier: GPL-2.0
#include "record/target.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/statfs.h>
#include <unistd.h>
#include <linux/magic.h>

#include "record/kernel_files.h"

static bool is_on_type(const char *path, long type)
{
	struct statfs system;

	return !statfs(path, &system) && system.f_type == type;
}

static enum fl_status explain_missing_hierarchy(struct fl_error *err)
{
	char *legacy = fl_find_mount("cgroup");
	const char *cause = legacy ? "only v1 is mounted" : "it is not mounted";

	free(legacy);
	return fl_fail(err, FL_E_UNSUPPORTED,
		       "--cgroup needs cgroup v2, and %s; boot with "
		       "systemd.unified_cgroup_hierarchy=1, or use -p PID --tree",
		       cause);
}

enum fl_status fl_open_cgroup(const char *path, int *fd, struct fl_error *err)
{
	char *mount = fl_find_mount("cgroup2");
	char *directory;
	int cause;

	if (!mount)
		return explain_missing_hierarchy(err);
	if (*path == '/' && is_on_type(path, CGROUP2_SUPER_MAGIC))
		directory = fl_strdup(path);
	else
		directory = fl_asprintf("%s/%s", mount, path);
	*fd = -1;
	errno = ENOENT;
	if (is_on_type(directory, CGROUP2_SUPER_MAGIC))
		*fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cause = errno;
	free(directory);
	free(mount);
	if (*fd >= 0)
		return FL_OK;
	if (is_on_type(path, CGROUP_SUPER_MAGIC))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s is a cgroup of v1, and --cgroup needs v2; give the path that "
			       "follows 0:: in /proc/PID/cgroup",
			       path);
	if (cause == ENOENT || cause == ENOTDIR)
		return fl_fail(err, FL_E_SYSTEM,
			       "there is no cgroup %s; give the path that follows 0:: in "
			       "/proc/PID/cgroup",
			       path);
	return fl_fail(err, FL_E_SYSTEM, "cannot open cgroup %s: %s", path, strerror(cause));
}

static size_t count_others(const struct fl_target *target, char *list)
{
	size_t count = 0;

	for (long child; list && (child = strtol(list, &list, 10)) > 0;) {
		bool is_known = child == getpid();

		fl_vec_for_each(pid, &target->pids)
			is_known |= child == *pid;
		count += !is_known;
	}
	return count;
}

/* Not from each process's `stat`, which waits for an exec that is under way. */
size_t fl_target_other_children(const struct fl_target *target)
{
	struct fl_buf text = {};
	size_t count = 0;

	fl_vec_for_each(pid, &target->pids) {
		char *pattern = fl_asprintf("/proc/%d/task/*/children", *pid);
		glob_t lists = {};

		glob(pattern, GLOB_NOSORT, NULL, &lists);
		for (size_t i = 0; i < lists.gl_pathc; i++)
			count += count_others(target,
					      fl_read_kernel_file(&text, "%s", lists.gl_pathv[i]));
		globfree(&lists);
		free(pattern);
	}
	fl_buf_deinit(&text);
	return count;
}
