/* SPDX-License-Identifier: GPL-2.0 */
/* Making a recording, from loading the module to the finished dump. */
#ifndef FL_RECORD_RECORD_H
#define FL_RECORD_RECORD_H

#include <sys/types.h>
#include <faultline/control.h>

#include "base/error.h"

/* Room for a description, totals and a few pages. */
#define FL_MIN_MAX_SIZE (64U << 10)

/* By enum fl_hook, and then NULL. */
extern const char *const fl_hook_names[];

struct fl_record_options {
	const char *output;
	char *const *command; /* or NULL */
	pid_t pid; /* or 0 */
	bool everything;
	u64 duration_ns; /* 0 for no limit */

	enum fl_hook hook;
	u64 buffer_size;
	u64 sample_hz;
	u64 max_tasks; /* 0 for the default */
	u64 max_files;
	bool all_waits;
	bool pt;
	bool calls;
	const char *const *globs;
	size_t glob_count;

	u64 max_size; /* 0 for no limit */
	bool no_pack;
	bool quiet; /* no closing line */

	bool flight;
	u64 trigger_ns; /* 0 for SIGUSR2 only */
	u64 dump_count; /* 0 for no limit */
};

/* *@exit_status is the command's, or 0 without one. */
enum fl_status fl_record(const struct fl_record_options *options, int *exit_status,
			 struct fl_error *err);

#endif
