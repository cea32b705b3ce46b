/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroup paths for people. Those that Docker, Kubernetes and systemd make can fill two lines. */
#ifndef FL_OUTPUT_CGROUP_NAME_H
#define FL_OUTPUT_CGROUP_NAME_H

#include "base/buf.h"

/*
 * Append @path without systemd's slices, with a container's id cut to 12 digits as `docker ps`
 * does, and a pod's to 8. Any other path is appended as it is.
 */
void fl_add_short_cgroup(struct fl_buf *out, const char *path);

#endif
