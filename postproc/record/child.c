// SPDX-License-Identifier: GPL-2.0
#include "record/child.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_NOT_RUN 127

/* Not left to execvp(), whose failed attempts would be recorded as the command's own. */
static bool find_program(const char *name, char path[PATH_MAX])
{
	const char *folders = getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin";

	if (strchr(name, '/'))
		return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && !access(path, F_OK);
	for (;;) {
		int size = (int)strcspn(folders, ":");
		struct stat file;

		snprintf(path, PATH_MAX, "%.*s/%s", size ?: 1, size ? folders : ".", name);
		if (!stat(path, &file) && S_ISREG(file.st_mode) && !access(path, X_OK))
			return true;
		if (!folders[size])
			return false;
		folders += size + 1;
	}
}

static __attribute__((noreturn)) void await_and_exec(int channel, const char *path,
						     char *const *argv)
{
	char go;

	if (read(channel, &go, 1) == 1) {
		int cause;

		/* With a slash in the path, all that this adds is the shell for a bare script. */
		execvp(path, argv);
		cause = errno;
		send(channel, &cause, sizeof(cause), MSG_NOSIGNAL);
	}
	_exit(EXIT_NOT_RUN);
}

enum fl_status fl_child_fork(struct fl_child *child, char *const *argv, struct fl_error *err)
{
	char path[PATH_MAX];
	int ends[2];
	pid_t pid;

	if (!find_program(argv[0], path))
		return fl_fail(err, FL_E_SYSTEM,
			       "%s: command not found; check its spelling, or give its full path",
			       argv[0]);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fl_fail_errno(err, "cannot start %s", argv[0]);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		await_and_exec(ends[1], path, argv);
	}
	if (pid < 0) {
		fl_fail_errno(err, "cannot start %s", argv[0]);
		close(ends[0]);
	} else {
		*child = (struct fl_child){ .pid = pid, .channel = ends[0], .name = argv[0] };
	}
	close(ends[1]);
	return pid < 0 ? FL_E_SYSTEM : FL_OK;
}

enum fl_status fl_child_run(struct fl_child *child, struct fl_error *err)
{
	int cause;

	/* If the child has been killed, both fail, and reaping it tells the rest. */
	send(child->channel, "", 1, MSG_NOSIGNAL);
	if (read(child->channel, &cause, sizeof(cause)) != sizeof(cause))
		return FL_OK;
	return fl_fail(err, FL_E_SYSTEM, "%s: cannot be run: %s; check that it is a program",
		       child->name, strerror(cause));
}

void fl_child_reap(struct fl_child *child)
{
	int status = 0;

	if (!child->pid)
		return;
	close(child->channel);
	while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
		;
	child->exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	child->pid = 0;
}
