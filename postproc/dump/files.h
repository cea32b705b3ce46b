/* SPDX-License-Identifier: GPL-2.0 */
/* From the module's file entries to the files, and cgroups, that events refer to. */
#ifndef FL_DUMP_FILES_H
#define FL_DUMP_FILES_H

#include <faultline/dump.h>

#include "event/names.h"

/* The caller sets @context. Other fields start as zero. */
struct fl_file_maker {
	struct fl_context *context;
	u64 cgroup_count;
	u64 overlong_count; /* entries whose path was too long for the module to keep */

	struct fl_map namesakes; /* by path and identity, and a count of them by path alone */
	struct fl_arena arena;
};

/*
 * Put a struct fl_file in @files under the entry's id, unless it has no name. It lasts as long as
 * @maker. @path has info->path_size bytes, and the build id is at most FL_MAX_BUILD_ID long.
 */
void fl_file_add(struct fl_file_maker *maker, struct fl_map *files, const struct fl_file_info *info,
		 const char *path);
void fl_file_maker_deinit(struct fl_file_maker *maker);

#endif
