/* SPDX-License-Identifier: GPL-2.0 */
/* The user that `record --user` runs its command as. */
#ifndef FL_RECORD_USER_H
#define FL_RECORD_USER_H

#include <sys/types.h>

#include "base/error.h"

struct fl_user {
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	int group_count;
	char *name, *home, *shell;
};

/* @name can also be a number that the user database has. fl_user_deinit() follows success. */
enum fl_status fl_user_init(struct fl_user *user, const char *name, struct fl_error *err);
void fl_user_deinit(struct fl_user *user);

/* Give this process the user's ids, groups, name, home and shell. False, with errno, if not. */
bool fl_user_become(const struct fl_user *user);

#endif
