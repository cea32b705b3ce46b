// SPDX-License-Identifier: GPL-2.0
#include "cli/inputs.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/latency/coverage.h"

/* It is a warning, and no failure, since a script may give the same options for any input. */
static void warn_of_ignored_options(const struct fl_args *args, const struct fl_inputs *inputs)
{
	const struct fl_read_options *read = &args->read;
	const struct {
		bool given;
		enum fl_read_option option;
		const char *name;
		const char *purpose;
	} options[] = {
		{ read->symfs, FL_USES_SYMFS, "--symfs", "an input that names its binaries" },
		{ read->kallsyms, FL_USES_KALLSYMS, "--kallsyms",
		  "an input that has the kernel's addresses and not its names" },
		{ read->event, FL_USES_EVENT, "--event", "perf's samples" },
		{ read->image_count, FL_USES_IMAGE, "--image", "Intel PT" },
		{ read->threads, FL_USES_THREADS, "--threads", "Intel PT" },
		{ read->libipt_only, FL_USES_LIBIPT_ONLY, "--libipt-only", "Intel PT" },
	};
	const struct fl_recording *first = &inputs->readers.items[0]->recording;
	u32 used = 0;

	fl_vec_for_each(reader, &inputs->readers)
		used |= (*reader)->uses;
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (options[i].given && !(used & options[i].option))
			fl_warn(args->context, "%s has no effect on %s%s: it is for %s",
				options[i].name, first->name,
				inputs->readers.count > 1 ? " or the other inputs" : "",
				options[i].purpose);
}

enum fl_status fl_args_open(const struct fl_args *args, struct fl_inputs *inputs,
			    struct fl_error *err)
{
	static const char *const default_file = FL_DEFAULT_FILE;
	const char *const *paths = args->operand_count ? args->operands : &default_file;
	enum fl_status status;

	*inputs = (struct fl_inputs){};
	if (!args->operand_count && access(default_file, F_OK) && errno == ENOENT)
		return fl_fail(err, FL_E_SYSTEM,
			       "no %s here: name a file (- for standard input), or make one with "
			       "'faultline record -- COMMAND'",
			       default_file);
	status = fl_inputs_open(args->context, inputs, paths, args->operand_count ?: 1, &args->read,
				err);
	if (!status)
		warn_of_ignored_options(args, inputs);
	return status;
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

u32 fl_inputs_content(const struct fl_inputs *inputs)
{
	u32 content = 0;

	fl_vec_for_each(reader, &inputs->readers)
		content |= (*reader)->recording.content;
	return content;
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
