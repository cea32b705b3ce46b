// SPDX-License-Identifier: GPL-2.0
#include "cli/inputs.h"

#include <errno.h>
#include <unistd.h>

#include "base/context.h"
#include "base/text.h"

enum fl_status fl_args_open(const struct fl_args *args, struct fl_inputs *inputs,
			    struct fl_error *err)
{
	static const char *const default_file = FL_DEFAULT_FILE;

	*inputs = (struct fl_inputs){};
	if (args->operand_count)
		return fl_inputs_open(FL_GLOBAL, inputs, args->operands, args->operand_count,
				      &args->read, err);
	if (access(default_file, F_OK) && errno == ENOENT)
		return fl_fail(err, FL_E_SYSTEM,
			       "no %s here: name a file (- for standard input), or make one with "
			       "'faultline record -- COMMAND'",
			       default_file);
	return fl_inputs_open(FL_GLOBAL, inputs, &default_file, 1, &args->read, err);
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
	fl_progress_clear(FL_GLOBAL);
	return status;
}

void fl_inputs_warn_of_loss(const struct fl_inputs *inputs)
{
	fl_vec_for_each(reader, &inputs->readers) {
		const struct fl_recording *recording = &(*reader)->recording;
		u64 dropped = recording->lost_events - recording->overwritten_events;

		if (dropped)
			fl_warn(FL_GLOBAL,
				"%s: %s events were lost, so totals are too low; record with a "
				"larger --buffer-size",
				recording->name, fl_format_count(dropped).text);
		if (recording->overwritten_events)
			fl_warn(FL_GLOBAL,
				"%s: holds only the end of the recording; %s earlier events were "
				"overwritten",
				recording->name,
				fl_format_count(recording->overwritten_events).text);
		if (recording->untraced_tasks)
			fl_warn(FL_GLOBAL,
				"%s: %s tasks were not traced, as the module's table was full",
				recording->name, fl_format_count(recording->untraced_tasks).text);
	}
}
