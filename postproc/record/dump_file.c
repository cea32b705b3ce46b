// SPDX-License-Identifier: GPL-2.0
#include "record/dump_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/context.h"
#include "base/temporary.h"

static void give_to_sudo_user(int fd, const char *path)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");

	if (user && *user &&
	    fchown(fd, strtoul(user, NULL, 10), group ? strtoul(group, NULL, 10) : (gid_t)-1))
		fl_warn(FL_GLOBAL, "%s: cannot be given to user %s (%s); it belongs to root", path,
			user, strerror(errno));
}

static int create_temporary(struct fl_dump_file *file)
{
	int fd = fl_temporary_beside(FL_GLOBAL, file->path, &file->temporary);

	if (fd >= 0)
		give_to_sudo_user(fd, file->path);
	return fd;
}

enum fl_status fl_dump_file_create(struct fl_dump_file *file, const char *path, u32 version,
				   struct fl_error *err)
{
	struct stat old;
	int fd;

	*file = (struct fl_dump_file){ .path = fl_intern(FL_GLOBAL, path) };
	/* A link to a regular file is replaced, not followed: we are root, and it may be a trap. */
	file->in_place = !stat(path, &old) && !S_ISREG(old.st_mode);
	if (file->in_place && S_ISBLK(old.st_mode)) {
		fd = -1;
		errno = EPERM;
	} else {
		fd = file->in_place ? open(path, O_WRONLY | O_CLOEXEC) : create_temporary(file);
	}
	if (fd >= 0 && !fl_dump_writer_init(&file->writer, fd, file->path, version, err))
		return FL_OK;
	fl_fail(err, FL_E_SYSTEM, "cannot write %s: %s; name another file with -o", path,
		strerror(errno));
	if (fd >= 0)
		fl_dump_file_close(file);
	*file = (struct fl_dump_file){};
	return FL_E_SYSTEM;
}

enum fl_status fl_dump_file_publish(struct fl_dump_file *file, struct fl_error *err)
{
	if (file->temporary && rename(file->temporary, file->path))
		return fl_fail(err, FL_E_SYSTEM, "cannot write %s: %s; name another file with -o",
			       file->path, strerror(errno));
	fl_temporary_release(FL_GLOBAL, file->temporary);
	file->temporary = NULL;
	return FL_OK;
}

void fl_dump_file_close(struct fl_dump_file *file)
{
	if (!file->path)
		return;
	if (file->temporary)
		unlink(file->temporary);
	fl_temporary_release(FL_GLOBAL, file->temporary);
	close(file->writer.fd);
	fl_dump_writer_deinit(&file->writer);
	*file = (struct fl_dump_file){};
}
