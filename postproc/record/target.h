/* SPDX-License-Identifier: GPL-2.0 */
/* What is to be recorded. */
#ifndef FL_RECORD_TARGET_H
#define FL_RECORD_TARGET_H

#include <sys/types.h>

#include "base/alloc.h"
#include "base/error.h"

/*
 * At most one of @everything, @pids and @cgroup is set. Without any, the command is the target.
 * With one, the command only decides how long the recording lasts.
 */
struct fl_target {
	bool everything;
	FL_VEC(pid_t) pids;
	bool tree; /* with @pids: the descendants that they have already, too */
	const char *cgroup; /* as in /proc/PID/cgroup, or under the hierarchy's mount */
	char *const *command; /* or NULL */
	const char *user; /* to run the command as, or NULL */
};

static inline bool fl_target_is_command(const struct fl_target *target)
{
	return !target->everything && !target->pids.count && !target->cgroup;
}

/* Open the cgroup's directory. */
enum fl_status fl_open_cgroup(const char *path, int *fd, struct fl_error *err);

/* How many children the target's processes have that are not targets themselves. */
size_t fl_target_other_children(const struct fl_target *target);

#endif
