/* SPDX-License-Identifier: GPL-2.0 */
/* The options that mean the same in every command that takes them. */
#ifndef FL_CLI_SHARED_OPTIONS_H
#define FL_CLI_SHARED_OPTIONS_H

#include "cli/command.h"

extern const struct fl_option fl_format_options[];
extern const struct fl_option fl_filter_options[];
extern const struct fl_option fl_input_options[];

/* Before parsing, or printing help. */
void fl_shared_options_init(void);

/* After parsing: check that they agree with each other, and put them in @args. */
enum fl_status fl_shared_options_get(struct fl_args *args, struct fl_error *err);

#endif
