/* SPDX-License-Identifier: GPL-2.0 */
/* A dump on disk. It has a temporary name until it is worth more than the file that it replaces. */
#ifndef FL_RECORD_DUMP_FILE_H
#define FL_RECORD_DUMP_FILE_H

#include "dump/writer.h"

/* All zeros is closed. */
struct fl_dump_file {
	struct fl_dump_writer writer;
	const char *path;
	char *temporary; /* NULL once it has its final name */
	bool in_place; /* a device or a pipe, which can be neither replaced nor read back */
};

/* Dumps hold kernel addresses, so the mode is 0600. The owner is whoever ran sudo. */
enum fl_status fl_dump_file_create(struct fl_dump_file *file, const char *path, u32 version,
				   struct fl_error *err);
/* Give it its final name. It stays open. */
enum fl_status fl_dump_file_publish(struct fl_dump_file *file, struct fl_error *err);
/* One that was never published is removed. */
void fl_dump_file_close(struct fl_dump_file *file);

#endif
