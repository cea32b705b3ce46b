/* SPDX-License-Identifier: GPL-2.0 */
/* An output file that replaces its predecessor only once it is whole. */
#ifndef FL_CLI_OUTFILE_H
#define FL_CLI_OUTFILE_H

#include <stdio.h>

#include "base/context.h"
#include "base/error.h"

struct fl_outfile {
	struct fl_context *context;
	FILE *stream;
	const char *name;
	char *target; /* @name with links resolved */
	char *temporary; /* NULL when writing in place */
};

/*
 * "-" is standard output, and a device or pipe is written in place. Open before long work, so
 * that a bad path fails early. One can be open at a time. A dump or a perf.data is refused.
 */
enum fl_status fl_outfile_begin(struct fl_outfile *file, struct fl_context *context,
				const char *path, struct fl_error *err);

/*
 * If @status, the outcome of the caller's work, is FL_OK, check every write and put the file in
 * place. Otherwise discard it and return @status, with @err untouched.
 */
enum fl_status fl_outfile_close(struct fl_outfile *file, enum fl_status status,
				struct fl_error *err);

/* Commands write without checking, and ask here at the end. After a failure errno says why. */
bool fl_all_written(FILE *stream);

#endif
