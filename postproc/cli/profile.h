/* SPDX-License-Identifier: GPL-2.0 */
/* What the profile commands share: their options, and the way from operands to a call tree. */
#ifndef FL_CLI_PROFILE_H
#define FL_CLI_PROFILE_H

#include "analysis/profile/profile.h"
#include "cli/inputs.h"

#define FL_PROFILE_DEFAULTS .of = FL_OF_DEFAULT, .split = FL_SPLIT_NONE

/* "host", "pid", "tid", NULL. */
extern const char *const fl_split_names[];

/* Rows for a command's table of options. @options is its struct fl_profile_options. */
#define FL_OF_OPTION(options)                                                                      \
	{                                                                                          \
		"of", 0, "WHAT", fl_parse_choice, &(options).of,                                   \
			"what to profile; the default is the first of calls, cpu and faults that " \
			"the input has",                                                           \
			fl_profile_names                                                           \
	}
#define FL_SPLIT_OPTION(options)                                                                   \
	{                                                                                          \
		"by", 0, "KEY", fl_parse_choice, &(options).split,                                 \
			"keep apart the stacks of each machine, process or thread", fl_split_names \
	}
#define FL_THUNKS_OPTION(options)                                                \
	{                                                                        \
		"keep-thunks", 0, NULL, fl_parse_flag, &(options).keep_thunks,   \
			"show retpolines, return thunks and __fentry__ as calls" \
	}

struct fl_loaded_profile {
	struct fl_inputs inputs;
	struct fl_profile profile; /* summed */
};

/* Open the operands and gather their profile. After a failure there is nothing to unload. */
enum fl_status fl_profile_load(struct fl_loaded_profile *loaded, const struct fl_args *args,
			       const struct fl_profile_options *options, struct fl_error *err);
/* The same for each of two operands, as profiles of one thing in one unit. */
enum fl_status fl_profile_load_pair(struct fl_loaded_profile loaded[2], const struct fl_args *args,
				    const struct fl_profile_options *options, struct fl_error *err);
void fl_profile_unload(struct fl_loaded_profile *loaded);

/* For views with no room for it: say on standard error how much was sampled, if not all was. */
void fl_profile_note_sampling(const struct fl_profile *profile);

/* All of `export --to pprof` but the opening and closing of @out. */
enum fl_status fl_export_pprof(FILE *out, const struct fl_args *args,
			       const struct fl_profile_options *options, struct fl_error *err);

#endif
