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

#include "record/user.h"

#define EXIT_NOT_RUN 127

/* Not left to execvp(), whose failed attempts would be recorded as the command's own. */
static bool find_program(const char *name, char path[PATH_MAX])
{
	const char *folders = getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin";

	if (strchr(name, '/'))
		return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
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

static __attribute__((noreturn)) void await_and_exec(int channel, char *const *argv,
						     const struct fl_user *user)
{
	struct fl_start_failure failure = {};
	char path[PATH_MAX], go;

	if (user && !fl_user_become(user))
		failure = (struct fl_start_failure){ FL_NO_USER, errno };
	else if (!find_program(argv[0], path))
		failure = (struct fl_start_failure){ FL_NO_PROGRAM, errno };
	if (read(channel, &go, 1) != 1)
		_exit(EXIT_NOT_RUN);
	if (!failure.step) {
		/* With a slash in the path, all that this adds is the shell for a bare script. */
		execvp(path, argv);
		failure = (struct fl_start_failure){ FL_NO_EXEC, errno };
		/* What is missing may be only its interpreter. */
		if (errno == ENOENT && access(path, F_OK))
			failure.step = FL_NO_PROGRAM;
	}
	send(channel, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(EXIT_NOT_RUN);
}

static enum fl_status fork_as(struct fl_child *child, char *const *argv, const struct fl_user *user,
			      struct fl_error *err)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fl_fail_errno(err, "cannot start %s", argv[0]);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		await_and_exec(ends[1], argv, user);
	}
	if (pid < 0) {
		fl_fail_errno(err, "cannot start %s", argv[0]);
		close(ends[0]);
	} else {
		*child = (struct fl_child){
			.pid = pid, .name = argv[0], .starting = true, .channel = ends[0]
		};
	}
	close(ends[1]);
	return pid < 0 ? FL_E_SYSTEM : FL_OK;
}

enum fl_status fl_child_fork(struct fl_child *child, char *const *argv, const char *user,
			     struct fl_error *err)
{
	enum fl_status status;
	struct fl_user found;

	if (!user)
		return fork_as(child, argv, NULL, err);
	status = fl_user_init(&found, user, err);
	if (status)
		return status;
	status = fork_as(child, argv, &found, err);
	fl_user_deinit(&found);
	return status;
}

void fl_child_run(struct fl_child *child)
{
	/* If the child has been killed this fails, and reaping it tells the rest. */
	send(child->channel, "", 1, MSG_NOSIGNAL);
}

void fl_child_update(struct fl_child *child)
{
	if (!child->starting ||
	    (recv(child->channel, &child->failure, sizeof(child->failure), MSG_DONTWAIT) < 0 &&
	     errno == EAGAIN))
		return;
	close(child->channel);
	child->starting = false;
}

enum fl_status fl_child_check(const struct fl_child *child, struct fl_error *err)
{
	const int cause = child->failure.cause;

	if (!child->failure.step)
		return FL_OK;
	if (child->failure.step == FL_NO_USER)
		return fl_fail(err, FL_E_SYSTEM, "%s: cannot be run as that user: %s", child->name,
			       strerror(cause));
	if (child->failure.step == FL_NO_PROGRAM)
		return fl_fail(err, FL_E_SYSTEM,
			       "%s: command not found; check its spelling, or give its full path",
			       child->name);
	return fl_fail(err, FL_E_SYSTEM, "%s: cannot be run: %s; check that it is a program",
		       child->name, strerror(cause));
}

void fl_child_reap(struct fl_child *child)
{
	int status = 0;

	if (!child->pid)
		return;
	if (child->starting)
		shutdown(child->channel, SHUT_WR);
	while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
		;
	fl_child_update(child);
	child->exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	child->pid = 0;
}
