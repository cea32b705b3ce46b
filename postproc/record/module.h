/* SPDX-License-Identifier: GPL-2.0 */
/* Reaching the module's files, loading it first if need be. */
#ifndef FL_RECORD_MODULE_H
#define FL_RECORD_MODULE_H

#include "base/error.h"

enum fl_status fl_check_root(struct fl_error *err);

/*
 * Open `control`. *@directory is the module's folder in debugfs, and is interned. Each thing that
 * can be in the way has its own message.
 */
enum fl_status fl_module_open(int *fd, const char **directory, struct fl_error *err);

/* Where a file system of this type is mounted, interned; or NULL. */
const char *fl_mount_point(const char *type);

#endif
