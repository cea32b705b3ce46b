// SPDX-License-Identifier: GPL-2.0
#include "input/perf_data.h"

#include "input/perf_sample_reader.h"
#include "input/pt_reader.h"

static bool starts_with(const struct fl_source *source, const char *magic)
{
	return source->size >= strlen(magic) && !memcmp(source->data, magic, strlen(magic));
}

static bool detect(const struct fl_source *source, const struct fl_read_options *options)
{
	return starts_with(source, FL_PERF_MAGIC) || starts_with(source, FL_PERF_BIG_ENDIAN_MAGIC);
}

/* `perf script` calls a trace's events "branches". */
static bool names_trace(const char *event)
{
	return event && (!strncmp(event, "intel_pt", 8) || !strncmp(event, "branches", 8));
}

/* A trace can have samples beside it. */
static bool wants_samples(const struct fl_perf_data *data, const char *event)
{
	return !fl_perf_has_pt(data) ||
	       (data->samples.places.count && event && !names_trace(event));
}

static enum fl_status create(const struct fl_source *source, const struct fl_read_options *options,
			     struct fl_reader **reader, struct fl_error *err)
{
	struct fl_perf_data *data;
	enum fl_status status;

	if (starts_with(source, FL_PERF_BIG_ENDIAN_MAGIC))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: is from a big-endian machine; pipe it in: "
			       "perf script | faultline COMMAND -",
			       source->name);
	data = fl_perf_data_create(source);
	status = fl_perf_data_load(data, err);
	if (status) {
		fl_perf_data_destroy(data);
		return status;
	}
	if (wants_samples(data, options->event))
		return fl_perf_sample_reader_create(data, options, reader, err);
	status = fl_pt_reader_create(data, &(struct fl_perf_saved){}, options, reader, err);
	if (!status && names_trace(options->event))
		(*reader)->uses |= FL_USES_EVENT;
	return status;
}

const struct fl_format fl_format_perf_data = { detect, create };
