/* SPDX-License-Identifier: GPL-2.0 */
/* A file that is written under another name, and renamed once it is worth having. */
#ifndef FL_BASE_TEMPORARY_H
#define FL_BASE_TEMPORARY_H

/*
 * Make an empty file of mode 0600 in @target's directory. Gives its descriptor, and in *@name its
 * name, which the caller frees; or -1, with errno set and *@name NULL.
 */
int fl_temporary_beside(const char *target, char **name);

#endif
