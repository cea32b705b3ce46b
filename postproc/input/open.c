// SPDX-License-Identifier: GPL-2.0
#include "input/open.h"

#include <unistd.h>

#include "base/context.h"
#include "input/dump_reader.h"
#include "input/dump_trace.h"
#include "input/merge.h"
#include "input/perf_data.h"
#include "input/pt_reader.h"
#include "input/text/formats.h"

/* The first to claim a file gets it, so formats with a magic number come before text. */
static const struct fl_format *const formats[] = {
	&fl_format_dump, &fl_format_perf_data, &fl_format_raw_pt, &fl_format_text, NULL,
};

/* Files that users may well offer us, and what to do about each. */
static const struct {
	const char *magic;
	const char *advice;
} foreign[] = {
	{ "\3757zXZ", "is compressed with xz; pipe it in: xzcat FILE | faultline COMMAND -" },
	{ "\x28\xb5\x2f\xfd",
	  "is compressed with zstd; pipe it in: zstdcat FILE | faultline COMMAND -" },
	{ "BZh", "is compressed with bzip2; pipe it in: bzcat FILE | faultline COMMAND -" },
	{ "PK\3\4", "is a zip archive; unpack it, and name the trace inside" },
	{ "\177ELF", "is a program, not a trace; trace it with `faultline record -- PROGRAM`" },
	{ "\x17\x08\x44tracing", "is a trace-cmd file; read it with `trace-cmd report`" },
};

static enum fl_status refuse(const struct fl_source *source, struct fl_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(foreign); i++) {
		size_t size = strlen(foreign[i].magic);

		if (source->size >= size && !memcmp(source->data, foreign[i].magic, size))
			return fl_fail(err, FL_E_UNSUPPORTED, "%s: %s", source->name,
				       foreign[i].advice);
	}
	return fl_fail(err, FL_E_UNSUPPORTED,
		       "%s: unknown format; give a faultline dump, perf.data, `perf script` text, "
		       "ftrace's function_graph, or stacks: folded, DTrace, bpftrace or bcc",
		       source->name);
}

enum fl_status fl_reader_create(const struct fl_source *source,
				const struct fl_read_options *options, struct fl_reader **reader,
				struct fl_error *err)
{
	if (!source->size)
		return fl_fail(err, FL_E_CORRUPT,
			       "%s: is empty; check that the command which wrote it succeeded",
			       source->name);
	for (const struct fl_format *const *format = formats; *format; format++) {
		enum fl_status status;

		if (!(*format)->detect(source, options))
			continue;
		status = (*format)->create(source, options, reader, err);
		if (!status)
			*reader = fl_with_dump_trace(*reader, options);
		return status;
	}
	return refuse(source, err);
}

static enum fl_status open_source(struct fl_context *context, struct fl_source *source,
				  const char *path, struct fl_error *err)
{
	char *inner = fl_asprintf("%s/data", path);
	bool is_perf_directory = *path && strcmp(path, "-") != 0 && !access(inner, F_OK);
	enum fl_status status = fl_source_open(context, source, is_perf_directory ? inner : path,
					       err);

	if (is_perf_directory)
		source->directory = fl_intern(context, path);
	free(inner);
	return status;
}

static enum fl_status open_one(struct fl_context *context, struct fl_inputs *inputs,
			       const char *path, const struct fl_read_options *options,
			       struct fl_error *err)
{
	struct fl_source *source = fl_calloc(1, sizeof(*source));
	struct fl_reader *reader = NULL;
	enum fl_status status;

	*fl_vec_push(&inputs->sources) = source;
	status = open_source(context, source, path, err);
	if (!status)
		status = fl_reader_create(source, options, &reader, err);
	if (!status)
		*fl_vec_push(&inputs->readers) = reader;
	return status;
}

enum fl_status fl_inputs_open(struct fl_context *context, struct fl_inputs *inputs,
			      const char *const *paths, size_t count,
			      const struct fl_read_options *options, struct fl_error *err)
{
	enum fl_status status = FL_OK;

	*inputs = (struct fl_inputs){};
	for (size_t i = 0; !status && i < count; i++)
		status = open_one(context, inputs, paths[i], options, err);
	if (!status)
		status = fl_merge_inputs(inputs, err);
	if (status)
		fl_inputs_close(inputs);
	return status;
}

void fl_inputs_close(struct fl_inputs *inputs)
{
	fl_vec_for_each(reader, &inputs->readers)
		(*reader)->ops->destroy(*reader);
	fl_vec_for_each(source, &inputs->sources) {
		fl_source_close(*source);
		free(*source);
	}
	fl_vec_deinit(&inputs->readers);
	fl_vec_deinit(&inputs->sources);
}
