// SPDX-License-Identifier: GPL-2.0
#include "cli/timeline.h"

static enum fl_status need_times(const struct fl_inputs *inputs, struct fl_error *err)
{
	fl_vec_for_each(reader, &inputs->readers) {
		const struct fl_recording *recording = &(*reader)->recording;

		if (recording->content == FL_HAS_CALLS)
			fl_warn(recording->context,
				"%s: gives durations but no times, so its calls are laid end to end",
				recording->name);
		else if (!(recording->content & (FL_HAS_TIME | FL_HAS_FAULTS | FL_HAS_BRANCHES)))
			return fl_fail(
				err, FL_E_UNSUPPORTED,
				"%s: a timeline needs times, and this %s input has none; try "
				"flame, hot, stacks or export --to pprof",
				recording->name, recording->format);
	}
	return FL_OK;
}

enum fl_status fl_timeline_load(struct fl_loaded_timeline *loaded, const struct fl_args *args,
				struct fl_timeline_options options, struct fl_error *err)
{
	enum fl_status status = fl_args_open(args, &loaded->inputs, err);

	if (status)
		return status;
	options.filter = &args->filter;
	fl_timeline_init(&loaded->timeline, &options);
	status = need_times(&loaded->inputs, err);
	fl_vec_for_each(reader, &loaded->inputs.readers) {
		loaded->timeline.input = &(*reader)->recording;
		status = status ?:
				  fl_model_run(*reader, &args->filter, &loaded->timeline.sink, err);
	}
	if (!status)
		status = fl_timeline_finish(&loaded->timeline, err);
	if (status) {
		fl_timeline_unload(loaded);
		return status;
	}
	fl_inputs_warn_of_loss(&loaded->inputs);
	if (!loaded->timeline.row_count)
		fl_warn(args->context, "the timeline is empty: %s",
			fl_filter_is_empty(&args->filter) ?
				"the input has no calls, operations or waits" :
				"nothing passes the filters");
	return FL_OK;
}

void fl_timeline_unload(struct fl_loaded_timeline *loaded)
{
	fl_timeline_deinit(&loaded->timeline);
	fl_inputs_close(&loaded->inputs);
}
