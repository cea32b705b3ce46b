// SPDX-License-Identifier: GPL-2.0
#include "cli/cmd_record_target.h"

#include <limits.h>
#include <faultline/control.h>

static enum fl_status add_pid(struct fl_target *target, const char *text, struct fl_error *err)
{
	u64 pid;

	if (!fl_read_number(text, &pid) || !pid || pid > INT_MAX)
		return fl_fail(err, FL_E_USAGE, "'%s' is not a pid", text);
	fl_vec_for_each(known, &target->pids)
		if (*known == (pid_t)pid)
			return FL_OK;
	if (target->pids.count == FL_MAX_TARGETS)
		return fl_fail(err, FL_E_USAGE, "at most %d processes can be named; use --cgroup",
			       FL_MAX_TARGETS);
	*fl_vec_push(&target->pids) = (pid_t)pid;
	return FL_OK;
}

/* Blanks and newlines separate too, as pidof and pgrep print them. */
enum fl_status fl_parse_target_pids(const struct fl_option *option, const char *text,
				    struct fl_error *err)
{
	static const char separators[] = ", \n";
	enum fl_status status = FL_OK;
	char *list, *rest;

	if (!text[strspn(text, separators)])
		return fl_fail(err, FL_E_USAGE, "no pid is given");
	list = fl_strdup(text);
	for (const char *pid = strtok_r(list, separators, &rest); pid && !status;
	     pid = strtok_r(NULL, separators, &rest))
		status = add_pid(option->target, pid, err);
	free(list);
	return status;
}

int fl_complete_target(struct fl_target *target, const struct fl_args *args)
{
	target->command = args->operand_count ? (char *const *)args->operands : NULL;
	if (target->everything && target->pids.count)
		return fl_usage_error("-a and -p exclude each other");
	if (target->cgroup && (target->everything || target->pids.count))
		return fl_usage_error("--cgroup and %s exclude each other",
				      target->everything ? "-a" : "-p");
	if (target->cgroup && !*target->cgroup)
		return fl_usage_error("--cgroup needs a path, such as /system.slice");
	if (fl_target_is_command(target) && !target->command)
		return fl_usage_error("say what to record: -- COMMAND, -p PID, --cgroup PATH, or "
				      "-a for everything");
	if (target->tree && !target->pids.count)
		return fl_usage_error("--tree needs -p");
	if (target->user && !target->command)
		return fl_usage_error("--user needs a COMMAND to run");
	return FL_EXIT_OK;
}
