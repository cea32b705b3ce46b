// SPDX-License-Identifier: GPL-2.0
#include "record/helper.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define HELPER_NAME "faultline-aux"
#define DYING_MS 250

union descriptor_message {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

static int compare_descriptors(const void *a, const void *b)
{
	return FL_COMPARE(*(const int *)a, *(const int *)b);
}

static void close_between(int first, int last, int spared)
{
	if (first <= spared && spared <= last) {
		syscall(SYS_close_range, first, spared - 1, 0);
		first = spared + 1;
	}
	/* An empty range is refused, which is as good. */
	syscall(SYS_close_range, first, last, 0);
}

static void close_all_but(int socket, const int *keep, size_t keep_count)
{
	int first = 0, null;

	for (size_t i = 0; i < keep_count; i++) {
		if (keep[i] > first)
			close_between(first, keep[i] - 1, socket);
		first = keep[i] + 1;
	}
	close_between(first, INT32_MAX, socket);
	/* A library's complaint to standard error must not land in some file that we open. */
	do {
		null = open("/dev/null", O_RDWR);
	} while (null >= 0 && null < STDERR_FILENO);
}

static void die_with(pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(1);
}

bool fl_helper_start(struct fl_helper *helper, fl_helper_main *run, void *argument, int *keep,
		     size_t keep_count)
{
	const pid_t parent = getpid();
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	if (keep_count)
		qsort(keep, keep_count, sizeof(*keep), compare_descriptors);
	pid = fork();
	if (!pid) {
		die_with(parent);
		prctl(PR_SET_NAME, HELPER_NAME);
		close_all_but(ends[1], keep, keep_count);
		if (!chdir("/"))
			run(ends[1], argument);
		_exit(0);
	}
	close(ends[1]);
	if (pid < 0)
		close(ends[0]);
	else
		*helper = (struct fl_helper){ .pid = pid, .socket = ends[0] };
	return pid > 0;
}

void fl_helper_stop(struct fl_helper *helper)
{
	struct pollfd death = { .events = POLLIN };

	if (!helper->pid)
		return;
	close(helper->socket);
	kill(helper->pid, SIGKILL);
	death.fd = (int)syscall(SYS_pidfd_open, helper->pid, 0);
	poll(&death, 1, DYING_MS);
	close(death.fd);
	waitpid(helper->pid, NULL, WNOHANG);
	*helper = (struct fl_helper){};
}

u64 fl_helper_cpu_ns(const struct fl_helper *helper)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(helper->pid, &clock) || clock_gettime(clock, &used))
		return FL_UNKNOWN;
	return used.tv_sec * FL_NS_PER_SEC + used.tv_nsec;
}

bool fl_helper_send(int socket, const void *message, size_t size, int fd)
{
	union descriptor_message control = {
		.header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
			    .cmsg_level = SOL_SOCKET,
			    .cmsg_type = SCM_RIGHTS },
	};
	struct iovec bytes = { (void *)message, size };
	const struct msghdr header = {
		.msg_iov = &bytes,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = fd < 0 ? 0 : CMSG_LEN(sizeof(fd)),
	};

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	return sendmsg(socket, &header, MSG_NOSIGNAL) == (ssize_t)size;
}

ssize_t fl_helper_receive(int socket, void *message, size_t size, int flags, int *fd)
{
	union descriptor_message control;
	struct iovec bytes = { message, size };
	struct msghdr header = {
		.msg_iov = &bytes,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = CMSG_LEN(sizeof(*fd)),
	};
	ssize_t received = recvmsg(socket, &header, flags | MSG_CMSG_CLOEXEC);

	*fd = -1;
	if (received > 0 && CMSG_FIRSTHDR(&header))
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return received;
}

void fl_helper_run_as(uid_t uid, gid_t gid, fl_helper_main *run, int socket, void *argument)
{
	const pid_t parent = getpid();
	pid_t pid = fork();

	if (pid > 0)
		waitpid(pid, NULL, 0);
	if (pid)
		return;
	/* It has root's descriptors and memory, so the user must not be able to look inside. */
	if (setgroups(0, NULL) || setresgid(gid, gid, gid) || setresuid(uid, uid, uid) ||
	    prctl(PR_SET_DUMPABLE, 0))
		_exit(1);
	die_with(parent);
	run(socket, argument);
	_exit(0);
}
