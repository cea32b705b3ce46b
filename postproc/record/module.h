/* SPDX-License-Identifier: GPL-2.0 */
/* Reaching the module's control file, in debugfs or as a device. */
#ifndef FL_RECORD_MODULE_H
#define FL_RECORD_MODULE_H

#include "base/context.h"
#include "base/error.h"

enum fl_status fl_check_root(struct fl_error *err);

/* Open it, loading the module if need be. Each thing that can be in the way has its own message. */
enum fl_status fl_module_open(struct fl_context *context, int *fd, struct fl_error *err);

/*
 * Start a section of the running recording. Root marks any recording, and other users only one that
 * traces them. It does nothing if there is none.
 */
void fl_module_mark(const char *name);

#endif
