/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording is asked to be. */
#ifndef FL_RECORD_OPTIONS_H
#define FL_RECORD_OPTIONS_H

#include <faultline/control.h>

#include "record/target.h"

/* Room for a description, totals and a few pages. */
#define FL_MIN_MAX_SIZE (64U << 10)

enum fl_stacks { FL_STACKS_AUTO, FL_STACKS_ALL, FL_STACKS_NONE };

/* By enum fl_hook and by enum fl_stacks, and then NULL. */
extern const char *const fl_hook_names[];
extern const char *const fl_stacks_names[];

/* Start from FL_RECORD_DEFAULTS. */
struct fl_record_options {
	struct fl_target target;
	u64 duration_ns; /* 0 for no limit */

	enum fl_hook hook;
	enum fl_stacks stacks;
	u64 buffer_size;
	u64 sample_hz;
	u64 max_tasks; /* 0 for the default */
	u64 max_files;
	bool no_argv;
	bool reads;
	bool all_waits;
	bool calls;
	const char *const *globs;
	size_t glob_count;

	bool flight;
	u64 trigger_ns; /* 0 for none */
	const char *trigger_mark; /* or NULL */

	/* The rest is only for fl_record(). */
	const char *output; /* "-" is standard output */
	bool pt;
	u64 max_size; /* 0 for no limit */
	u64 dump_count; /* 0 for no limit */
	bool no_pack;
	bool quiet; /* no closing line */
};

#define FL_RECORD_DEFAULTS                                        \
	.buffer_size = (u64)FL_DEFAULT_RING_PAGES * FL_PAGE_SIZE, \
	.sample_hz = FL_DEFAULT_SAMPLE_HZ, .max_files = FL_DEFAULT_FILES

#endif
