// SPDX-License-Identifier: GPL-2.0
#include "cli/inputs.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/latency/coverage.h"

enum fl_status fl_args_open(const struct fl_args *args, struct fl_inputs *inputs,
			    struct fl_error *err)
{
	static const char *const default_file = FL_DEFAULT_FILE;

	*inputs = (struct fl_inputs){};
	if (args->operand_count)
		return fl_inputs_open(args->context, inputs, args->operands, args->operand_count,
				      &args->read, err);
	if (access(default_file, F_OK) && errno == ENOENT)
		return fl_fail(err, FL_E_SYSTEM,
			       "no %s here: name a file (- for standard input), or make one with "
			       "'faultline record -- COMMAND'",
			       default_file);
	return fl_inputs_open(args->context, inputs, &default_file, 1, &args->read, err);
}

enum fl_status fl_inputs_need_faults(const struct fl_inputs *inputs, struct fl_error *err)
{
	fl_vec_for_each(reader, &inputs->readers) {
		const struct fl_recording *recording = &(*reader)->recording;

		if (recording->content & FL_HAS_FAULTS)
			continue;
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: %s input has no faults, execs or waits, which come from "
			       "'faultline record'; try %s on it",
			       recording->name, recording->format,
			       recording->content & FL_HAS_BRANCHES ? "timeline, flame or gprof" :
								      "flame, hot or stacks");
	}
	return FL_OK;
}

enum fl_status fl_inputs_run(const struct fl_inputs *inputs, const struct fl_filter *filter,
			     struct fl_sink *sink, struct fl_error *err)
{
	enum fl_status status = FL_OK;

	for (size_t i = 0; i < inputs->readers.count && !status; i++)
		status = fl_model_run(inputs->readers.items[i], filter, sink, err);
	if (inputs->readers.count)
		fl_progress_clear(inputs->readers.items[0]->recording.context);
	return status;
}

void fl_inputs_warn_of_loss(const struct fl_inputs *inputs)
{
	fl_vec_for_each(reader, &inputs->readers) {
		const struct fl_recording *recording = &(*reader)->recording;
		struct fl_gaps gaps;

		fl_find_gaps(&gaps, recording);
		for (const struct fl_gap *gap = gaps.items; gap < gaps.items + gaps.count; gap++)
			if (gap->effect != FL_GAP_IN_FILE)
				fl_warn(recording->context, "%s: %s", recording->name,
					gap->message.text);
	}
}

bool fl_args_filter_beyond_tasks(const struct fl_args *args)
{
	struct fl_filter rest = args->filter;

	rest.pid_count = 0;
	rest.comm = rest.cgroup = NULL;
	return !fl_filter_is_empty(&rest);
}
