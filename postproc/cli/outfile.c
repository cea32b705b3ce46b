// SPDX-License-Identifier: GPL-2.0
#include "cli/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include <faultline/dump.h>

#include "base/alloc.h"
#include "base/temporary.h"

static char *volatile unfinished;

static void remove_unfinished(int signal_number)
{
	if (unfinished)
		unlink(unfinished);
	raise(signal_number);
}

static void remove_on_signal(char *path)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	const struct sigaction action = { .sa_handler = remove_unfinished,
					  .sa_flags = SA_RESETHAND };

	unfinished = path;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction old;

		if (!sigaction(signals[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
	}
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static void release_names(struct fl_outfile *file)
{
	unfinished = NULL;
	fl_temporary_release(file->context, file->temporary);
	free(file->target);
}

static enum fl_status open_temporary(struct fl_outfile *file, mode_t mode, struct fl_error *err)
{
	int fd;

	file->target = realpath(file->name, NULL) ?: fl_strdup(file->name);
	fd = fl_temporary_beside(file->context, file->target, &file->temporary);
	file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (!file->stream) {
		fl_fail_errno(err, "cannot write %s", file->name);
		if (fd >= 0) {
			close(fd);
			unlink(file->temporary);
		}
		release_names(file);
		return FL_E_SYSTEM;
	}
	/* Some file systems have no modes, and that is no reason to fail. */
	fchmod(fd, mode);
	remove_on_signal(file->temporary);
	return FL_OK;
}

/* `report --html run.data` is an easy slip, and a recording may be impossible to make again. */
static bool is_recording(const char *path)
{
	char magic[8] = {};
	FILE *stream = fopen(path, "re");
	bool whole = stream && fread(magic, sizeof(magic), 1, stream) == 1;

	if (stream)
		fclose(stream);
	return whole && (!memcmp(magic, FL_DUMP_MAGIC, sizeof(magic)) ||
			 !memcmp(magic, "PERFILE2", sizeof(magic)));
}

enum fl_status fl_outfile_begin(struct fl_outfile *file, struct fl_context *context,
				const char *path, struct fl_error *err)
{
	struct stat old;

	*file = (struct fl_outfile){ .context = context, .name = path };
	if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout")) {
		file->stream = stdout;
		return FL_OK;
	}
	if (!*path)
		return fl_fail(err, FL_E_USAGE, "the output file's name is empty");
	if (stat(path, &old))
		return open_temporary(file, default_mode(), err);
	if (S_ISREG(old.st_mode) && is_recording(path))
		return fl_fail(err, FL_E_USAGE,
			       "%s is a recording, and would be overwritten; name another output",
			       path);
	if (S_ISREG(old.st_mode) && !access(path, W_OK))
		return open_temporary(file, old.st_mode & 0777, err);
	if (!S_ISREG(old.st_mode))
		file->stream = fopen(path, "we");
	return file->stream ? FL_OK : fl_fail_errno(err, "cannot write %s", path);
}

bool fl_all_written(FILE *stream)
{
	if (fflush(stream))
		return false;
	if (!ferror(stream))
		return true;
	/* The stream remembers that a write failed, but not why. Another will fail the same way. */
	if (fputc('\n', stream) != EOF && !fflush(stream))
		errno = EIO;
	return false;
}

enum fl_status fl_outfile_close(struct fl_outfile *file, enum fl_status status,
				struct fl_error *err)
{
	bool failed;

	if (file->stream == stdout)
		return status;
	failed = !fl_all_written(file->stream);
	failed |= fclose(file->stream) != 0;
	if (!status && (failed || (file->temporary && rename(file->temporary, file->target))))
		status = fl_fail_errno(err, "cannot write %s", file->name);
	if (status && file->temporary)
		unlink(file->temporary);
	release_names(file);
	return status;
}
