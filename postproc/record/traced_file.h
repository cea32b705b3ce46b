/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Getting at a program or library that a traced task mapped. Every call here can wait for ever on
 * that file's file system, so they are for helpers (helper.h) alone.
 */
#ifndef FL_RECORD_TRACED_FILE_H
#define FL_RECORD_TRACED_FILE_H

#include <sys/types.h>
#include <faultline/dump.h>

#include "base/types.h"

/* How the recorder can get back to a file at the end. */
enum fl_way_back {
	FL_BY_PATH,
	FL_BY_HANDLE, /* an O_PATH descriptor: holding or closing one asks nothing of a daemon */
	FL_BY_COPY, /* a descriptor of a copy in memory */
};

struct fl_traced_file {
	struct fl_file_info info;
	char *path;
	uid_t uid; /* of the task that opened it */
	gid_t gid;
	enum fl_way_back way;
	int fd; /* -1 for FL_BY_PATH */
	bool is_kept; /* @fd counts towards the limits on what is kept */
	u64 seen_inode; /* as stat() gives it, which on an overlay is not @info's; or 0 */
};

struct fl_inspection {
	u8 build_id_size;
	u8 build_id[sizeof(((struct fl_file_info *)NULL)->build_id)];
	u64 seen_inode;
	enum fl_way_back way;
};

struct fl_keeping_rules {
	dev_t working_device; /* of the recorder's working directory */
	u64 max_copy_size;
};

/*
 * Look at a file through its handle, soon after it was mapped, and choose the way back. Sends a
 * struct fl_inspection to @socket, with the copy if there is one.
 */
void fl_traced_file_inspect(const struct fl_traced_file *file, const struct fl_keeping_rules *rules,
			    int socket);

/* A descriptor for reading the file as it was when it was mapped, or -1. */
int fl_traced_file_open(const struct fl_traced_file *file);

#endif
