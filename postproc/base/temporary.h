/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that is written under a hidden name, and takes its real one only when it is whole.
 * The context knows of two at a time, so that a program which must end at once can remove them.
 */
#ifndef FL_BASE_TEMPORARY_H
#define FL_BASE_TEMPORARY_H

#include "base/context.h"

/* Makes a file of mode 0600 in @target's directory. -1, with errno set and *@name NULL, if not. */
int fl_temporary_beside(struct fl_context *context, const char *target, char **name);
/* Free @name, which may be NULL, once the file has been renamed or removed. */
void fl_temporary_release(struct fl_context *context, char *name);
/* Remove the unfinished files. Safe in a signal handler. */
void fl_temporary_abandon(const struct fl_context *context);

/* Where files that have no name go: $TMPDIR, or /tmp. */
const char *fl_temporary_directory(void);
/* A file there, of which nothing is left however the program ends. -1, with errno set, if not. */
int fl_temporary_nameless(void);

#endif
