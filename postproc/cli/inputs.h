/* SPDX-License-Identifier: GPL-2.0 */
/* From a command's FILE operands to the model. End with fl_inputs_close(), after printing. */
#ifndef FL_CLI_INPUTS_H
#define FL_CLI_INPUTS_H

#include "cli/command.h"
#include "input/open.h"
#include "model/run.h"

/* Open the operands, or faultline.data if there are none. After a failure @inputs is empty. */
enum fl_status fl_args_open(const struct fl_args *args, struct fl_inputs *inputs,
			    struct fl_error *err);

/* Fail, saying what each is good for instead, unless all inputs have faults, execs and waits. */
enum fl_status fl_inputs_need_faults(const struct fl_inputs *inputs, struct fl_error *err);

/* What one of them or another has: enum fl_content. */
u32 fl_inputs_content(const struct fl_inputs *inputs);

/* One pass of the model over each input in turn. It can be repeated. @filter may be NULL. */
enum fl_status fl_inputs_run(const struct fl_inputs *inputs, const struct fl_filter *filter,
			     struct fl_sink *sink, struct fl_error *err);

/* Whether the filters pick some of a task's operations, and not just tasks. */
bool fl_args_filter_beyond_tasks(const struct fl_args *args);

/* After a pass, warn of each input whose recording missed something. */
void fl_inputs_warn_of_loss(const struct fl_inputs *inputs);

#endif
