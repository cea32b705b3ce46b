// SPDX-License-Identifier: GPL-2.0
#include "record/user.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/alloc.h"

static const struct passwd *find_user(const char *name)
{
	const struct passwd *entry = getpwnam(name);
	char *end;
	unsigned long uid = strtoul(name, &end, 10);

	return entry || end == name || *end || uid != (uid_t)uid ? entry : getpwuid(uid);
}

enum fl_status fl_user_init(struct fl_user *user, const char *name, struct fl_error *err)
{
	const struct passwd *entry = find_user(name);

	if (!entry)
		return fl_fail(err, FL_E_SYSTEM,
			       "there is no user %s; `getent passwd` lists those that there are",
			       name);
	*user = (struct fl_user){
		.uid = entry->pw_uid,
		.gid = entry->pw_gid,
		.name = fl_strdup(entry->pw_name),
		.home = fl_strdup(entry->pw_dir),
		.shell = fl_strdup(entry->pw_shell),
	};
	do {
		user->groups = fl_realloc(user->groups, user->group_count, sizeof(*user->groups));
	} while (getgrouplist(user->name, user->gid, user->groups, &user->group_count) < 0);
	return FL_OK;
}

void fl_user_deinit(struct fl_user *user)
{
	free(user->groups);
	free(user->name);
	free(user->home);
	free(user->shell);
}

bool fl_user_become(const struct fl_user *user)
{
	return !setgroups(user->group_count, user->groups) &&
	       !setresgid(user->gid, user->gid, user->gid) &&
	       !setresuid(user->uid, user->uid, user->uid) && !setenv("USER", user->name, 1) &&
	       !setenv("LOGNAME", user->name, 1) && !setenv("HOME", user->home, 1) &&
	       !setenv("SHELL", user->shell, 1);
}
