/* SPDX-License-Identifier: GPL-2.0 */
/* From the files on a command line to readers. The format is found from the content. */
#ifndef FL_INPUT_OPEN_H
#define FL_INPUT_OPEN_H

#include "base/alloc.h"
#include "event/reader.h"
#include "base/source.h"

/* A row of the table in open.c. */
struct fl_format {
	/* Is this ours? @source is not empty. A damaged file should still be claimed. */
	bool (*detect)(const struct fl_source *source, const struct fl_read_options *options);
	/* @source and @options outlive the reader. Nothing is left to free after a failure. */
	enum fl_status (*create)(const struct fl_source *source,
				 const struct fl_read_options *options, struct fl_reader **reader,
				 struct fl_error *err);
};

/* All zeros is empty. */
struct fl_inputs {
	FL_VEC(struct fl_reader *) readers; /* in the order given; merged files count as one */
	FL_VEC(struct fl_source *) sources;
};

/*
 * Open every path: a file, "-", or a directory from `perf record --kcore`. @options must outlive
 * @inputs. After a failure @err names the file, the cause and the remedy, and @inputs is empty.
 */
enum fl_status fl_inputs_open(struct fl_context *context, struct fl_inputs *inputs,
			      const char *const *paths, size_t count,
			      const struct fl_read_options *options, struct fl_error *err);
void fl_inputs_close(struct fl_inputs *inputs);

/* The same for bytes that are already at hand. End the reader with its destroy(). */
enum fl_status fl_reader_create(const struct fl_source *source,
				const struct fl_read_options *options, struct fl_reader **reader,
				struct fl_error *err);

#endif
