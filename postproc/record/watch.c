// SPDX-License-Identifier: GPL-2.0
#include "record/watch.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/context.h"

enum fl_status fl_watch_init(struct fl_watch *watch, pid_t pid, struct fl_error *err)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR2 };
	struct sigaction hangup;
	sigset_t mask;

	*watch = (struct fl_watch){ .process = -1 };
	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&mask, signals[i]);
	/* A blocked signal arrives even if it is ignored, which would undo nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN)
		sigdelset(&mask, SIGHUP);
	sigprocmask(SIG_BLOCK, &mask, &watch->old_mask);
	watch->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (watch->signals < 0)
		return fl_fail_errno(err, "cannot wait for signals");
	if (!pid)
		return FL_OK;

	watch->process = (int)syscall(SYS_pidfd_open, pid, 0);
	if (watch->process >= 0)
		return FL_OK;
	if (errno == ESRCH || errno == EINVAL || errno == ENOENT)
		return fl_fail(
			err, FL_E_SYSTEM,
			"there is no process %d; check with ps that it is a pid, not a thread's",
			pid);
	return fl_fail_errno(err, "cannot watch process %d", pid);
}

void fl_watch_deinit(struct fl_watch *watch)
{
	struct signalfd_siginfo late;

	/* A Ctrl-C that came while the dump was being finished has had its wish. */
	while (watch->signals >= 0 && read(watch->signals, &late, sizeof(late)) > 0)
		;
	if (watch->signals >= 0)
		close(watch->signals);
	if (watch->process >= 0)
		close(watch->process);
	sigprocmask(SIG_SETMASK, &watch->old_mask, NULL);
}

enum fl_happening fl_watch_wait(struct fl_watch *watch, int fd, u64 until_ns)
{
	struct pollfd fds[] = {
		{ watch->signals, POLLIN, 0 },
		{ watch->process, POLLIN, 0 },
		{ fd, POLLIN, 0 },
	};
	u64 now_ns = fl_now_ns();
	u64 left_ns = until_ns - FL_MIN(now_ns, until_ns);
	const struct timespec left = { (time_t)(left_ns / FL_NS_PER_SEC),
				       (long)(left_ns % FL_NS_PER_SEC) };
	struct signalfd_siginfo signal;

	if (ppoll(fds, ARRAY_SIZE(fds), &left, NULL) <= 0)
		return FL_HAPPENED_NOTHING;
	if (fds[0].revents && read(watch->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGUSR2)
			return FL_HAPPENED_REQUEST;
		/* The terminal sends its signals to the command too. */
		watch->signal_to_pass_on = signal.ssi_code == SI_KERNEL ? 0 : (int)signal.ssi_signo;
		return FL_HAPPENED_INTERRUPT;
	}
	return fds[1].revents ? FL_HAPPENED_EXIT : FL_HAPPENED_NOTHING;
}
