/* SPDX-License-Identifier: GPL-2.0 */
/* A file's path as text, without allocating. */
#ifndef FL_PATHS_H
#define FL_PATHS_H

#include <linux/fs.h>

#define FL_PATH_ON_STACK 256

struct fl_found_path {
	const char *text; /* NULL if it could not be had */
	bool too_long; /* for FL_PATH_MAX, and not merely for the room that was free */
	int borrowed;
	char buffer[FL_PATH_ON_STACK];
};

/* As the current task sees it. It sleeps only on PREEMPT_RT. fl_path_release() must follow. */
void fl_path_find(struct fl_found_path *found, const struct path *path);
/*
 * As a task whose root was @root saw it. That is only compared with, so the caller needs no
 * reference to it. May sleep.
 */
void fl_path_find_under(struct fl_found_path *found, const struct path *path,
			const struct path *root);
void fl_path_release(struct fl_found_path *found);

#endif
