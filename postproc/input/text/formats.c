// SPDX-License-Identifier: GPL-2.0
#include "input/text/formats.h"

#include "input/text/text_reader.h"

/* The first to claim a text gets it, so those that are easiest to tell come first. */
const struct fl_format *const fl_text_formats[] = {
	&fl_function_graph_format, &fl_bpftrace_format, &fl_bcc_format,	   &fl_other_tools_format,
	&fl_perf_script_format,	   &fl_dtrace_format,	&fl_folded_format, NULL,
};

static const struct fl_format *format_of(const struct fl_source *source,
					 const struct fl_read_options *options)
{
	const struct fl_format *const *format = fl_text_formats;

	while (*format && !(*format)->detect(source, options))
		format++;
	return *format;
}

static bool text_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	return format_of(source, options);
}

static enum fl_status text_create(const struct fl_source *source,
				  const struct fl_read_options *options, struct fl_reader **reader,
				  struct fl_error *err)
{
	return format_of(source, options)->create(source, options, reader, err);
}

const struct fl_format fl_format_text = { .detect = text_detect, .create = text_create };
