/* SPDX-License-Identifier: GPL-2.0 */
/* A dump on disk. It has a temporary name until it is worth more than the file that it replaces. */
#ifndef FL_RECORD_DUMP_FILE_H
#define FL_RECORD_DUMP_FILE_H

#include "base/context.h"
#include "dump/writer.h"

/* All zeros is closed. */
struct fl_dump_file {
	struct fl_context *context;
	struct fl_dump_writer writer;
	const char *path; /* interned; NULL if it has no name */
	char *temporary; /* NULL once it has its final name */
	bool in_place; /* a device or a pipe, which can be neither replaced nor read back */
};

/*
 * Dumps hold kernel addresses, so the mode is 0600. The owner is whoever ran sudo. With a NULL
 * @path it is a file in the temporary directory that has no name, and goes when it is closed.
 */
enum fl_status fl_dump_file_open(struct fl_dump_file *file, struct fl_context *context,
				 const char *path, u32 version, struct fl_error *err);
/* Write in place to @fd, which is then the file's to close, even after a failure. */
enum fl_status fl_dump_file_adopt(struct fl_dump_file *file, struct fl_context *context, int fd,
				  const char *name, struct fl_error *err);
/* Give it its final name. It stays open. */
enum fl_status fl_dump_file_publish(struct fl_dump_file *file, struct fl_error *err);
/* Copy all of it to @fd. */
enum fl_status fl_dump_file_send(const struct fl_dump_file *file, int fd, const char *name,
				 struct fl_error *err);
/* One that was never published is removed. */
void fl_dump_file_close(struct fl_dump_file *file);

#endif
