/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say what to record, for every command that records. */
#ifndef FL_CLI_CMD_RECORD_TARGET_H
#define FL_CLI_CMD_RECORD_TARGET_H

#include "cli/command.h"
#include "record/target.h"

#define FL_TARGET_USAGE "[-a | -p PID,... | --cgroup PATH] [-- COMMAND...]"

/* Its target is a struct fl_target, to whose pids it adds. */
fl_option_parser fl_parse_target_pids;

/* Rows for a command's table of options. @target is a static struct fl_target. */
/* clang-format off */
#define FL_TARGET_OPTIONS(target)                                                            \
	{ "all", 'a', NULL, fl_parse_flag, &(target).everything, "record every task", NULL }, \
	{ "pid", 'p', "PID,...", fl_parse_target_pids, &(target),                             \
	  "record these processes, and what they go on to start", NULL },                     \
	{ "tree", 0, NULL, fl_parse_flag, &(target).tree,                                     \
	  "with -p, also the descendants that they have already", NULL },                     \
	{ "cgroup", 0, "PATH", fl_parse_string, &(target).cgroup,                             \
	  "record this cgroup and those below it; PATH is as in /proc/PID/cgroup", NULL },    \
	{ "user", 0, "NAME", fl_parse_string, &(target).user,                                 \
	  "run COMMAND as this user, and not as root", NULL }
/* clang-format on */

/* Take the operands as @target's command, and check the whole. Gives an exit status. */
int fl_complete_target(struct fl_target *target, const struct fl_args *args);

#endif
