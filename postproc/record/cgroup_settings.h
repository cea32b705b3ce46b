/* SPDX-License-Identifier: GPL-2.0 */
/* The memory limits and counters of the traced cgroups. settings.h names their notes. */
#ifndef FL_RECORD_CGROUP_SETTINGS_H
#define FL_RECORD_CGROUP_SETTINGS_H

#include "base/buf.h"

#define FL_MAX_NOTED_CGROUPS 256

/* All zeros is empty. */
struct fl_cgroup_settings {
	char *mount; /* of the hierarchy; NULL until it is needed */
	FL_VEC(struct fl_noted_cgroup *) cgroups;
	size_t next_to_read;
	u64 read_ns;
};

/* Start counting for the cgroup at @path, as in /proc/PID/cgroup, unless that has been done. */
void fl_cgroup_settings_add(struct fl_cgroup_settings *settings, const char *path);
/* Read a few of them again, if that was not done lately. */
void fl_cgroup_settings_refresh(struct fl_cgroup_settings *settings);
/* Read all again. One that has been removed is noted as it was last seen. */
void fl_cgroup_settings_note(struct fl_cgroup_settings *settings, struct fl_buf *notes);
void fl_cgroup_settings_deinit(struct fl_cgroup_settings *settings);

#endif
