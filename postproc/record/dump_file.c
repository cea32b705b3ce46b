// SPDX-License-Identifier: GPL-2.0
#include "record/dump_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/temporary.h"

#define SEND_SIZE (64U << 10)

static void give_to_sudo_user(const struct fl_dump_file *file, int fd)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");

	if (user && *user &&
	    fchown(fd, strtoul(user, NULL, 10), group ? strtoul(group, NULL, 10) : (gid_t)-1))
		fl_warn(file->context, "%s: cannot be given to user %s (%s); it belongs to root",
			file->path, user, strerror(errno));
}

static int open_named(struct fl_dump_file *file)
{
	struct stat old;
	int fd;

	/* A link to a regular file is replaced, not followed: we are root, and it may be a trap. */
	file->in_place = !stat(file->path, &old) && !S_ISREG(old.st_mode);
	if (file->in_place) {
		errno = EPERM;
		return S_ISBLK(old.st_mode) ? -1 : open(file->path, O_WRONLY | O_CLOEXEC);
	}
	fd = fl_temporary_beside(file->context, file->path, &file->temporary);
	if (fd >= 0)
		give_to_sudo_user(file, fd);
	return fd;
}

static enum fl_status fail_to_write(const struct fl_dump_file *file, struct fl_error *err)
{
	if (!file->path)
		return fl_fail(err, FL_E_SYSTEM,
			       "cannot write in %s: %s; name another folder in TMPDIR",
			       fl_temporary_directory(), strerror(errno));
	return fl_fail(err, FL_E_SYSTEM, "cannot write %s: %s; name another file with -o",
		       file->path, strerror(errno));
}

enum fl_status fl_dump_file_open(struct fl_dump_file *file, struct fl_context *context,
				 const char *path, u32 version, struct fl_error *err)
{
	int fd;

	*file = (struct fl_dump_file){ .context = context,
				       .path = path ? fl_intern(context, path) : NULL };
	fd = path ? open_named(file) : fl_temporary_nameless();
	if (fd >= 0 &&
	    !fl_dump_writer_init(&file->writer, fd, file->path ?: "the dump's copy in TMPDIR",
				 version, err))
		return FL_OK;
	fail_to_write(file, err);
	if (fd >= 0)
		fl_dump_file_close(file);
	*file = (struct fl_dump_file){};
	return FL_E_SYSTEM;
}

enum fl_status fl_dump_file_adopt(struct fl_dump_file *file, struct fl_context *context, int fd,
				  const char *name, struct fl_error *err)
{
	*file = (struct fl_dump_file){ .context = context, .in_place = true };
	return fl_dump_writer_init(&file->writer, fd, name, FL_FORMAT_VERSION, err);
}

enum fl_status fl_dump_file_publish(struct fl_dump_file *file, struct fl_error *err)
{
	if (file->temporary && rename(file->temporary, file->path))
		return fail_to_write(file, err);
	fl_temporary_release(file->context, file->temporary);
	file->temporary = NULL;
	return FL_OK;
}

enum fl_status fl_dump_file_send(const struct fl_dump_file *file, int fd, const char *name,
				 struct fl_error *err)
{
	u8 bytes[SEND_SIZE];

	for (u64 done = 0; done < file->writer.size;) {
		ssize_t size = pread(file->writer.fd, bytes, sizeof(bytes), (off_t)done);

		if (size <= 0)
			return fl_fail_errno(err, "cannot read %s", file->writer.name);
		size = write(fd, bytes, size);
		if (size < 0)
			return fl_fail_errno(err, "cannot write %s", name);
		done += size;
	}
	return FL_OK;
}

void fl_dump_file_close(struct fl_dump_file *file)
{
	if (!file->context)
		return;
	if (file->temporary)
		unlink(file->temporary);
	fl_temporary_release(file->context, file->temporary);
	close(file->writer.fd);
	fl_dump_writer_deinit(&file->writer);
	*file = (struct fl_dump_file){};
}
