// SPDX-License-Identifier: GPL-2.0
#include "record/watch.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

enum fl_status fl_watch_init(struct fl_watch *watch, struct fl_error *err)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR2 };
	struct sigaction hangup;
	sigset_t mask;

	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&mask, signals[i]);
	/* A blocked signal arrives even if it is ignored, which would undo nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN)
		sigdelset(&mask, SIGHUP);
	*watch = (struct fl_watch){ .signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK) };
	if (watch->signals < 0)
		return fl_fail_errno(err, "cannot wait for signals");
	sigprocmask(SIG_BLOCK, &mask, &watch->old_mask);
	watch->has_signals = true;
	return FL_OK;
}

enum fl_status fl_watch_process(struct fl_watch *watch, pid_t pid, struct fl_error *err)
{
	int process = (int)syscall(SYS_pidfd_open, pid, 0);

	if (process >= 0) {
		*fl_vec_push(&watch->processes) = process;
		return FL_OK;
	}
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

	fl_vec_for_each(process, &watch->processes)
		close(*process);
	fl_vec_deinit(&watch->processes);
	if (!watch->has_signals)
		return;
	/* A Ctrl-C that came while the dump was being finished has had its wish. */
	while (read(watch->signals, &late, sizeof(late)) > 0)
		;
	close(watch->signals);
	sigprocmask(SIG_SETMASK, &watch->old_mask, NULL);
	watch->has_signals = false;
}

enum fl_happening fl_watch_wait(struct fl_watch *watch, struct pollfd fds[FL_MAX_WATCHED_FDS],
				u64 until_ns)
{
	enum { SIGNALS = FL_MAX_WATCHED_FDS, PROCESS, COUNT };
	/* Only the end of them all matters, so one at a time will do. */
	const size_t processes = watch->processes.count;
	struct pollfd all[COUNT] = {
		[SIGNALS] = { watch->signals, POLLIN, 0 },
		[PROCESS] = { processes ? watch->processes.items[processes - 1] : -1, POLLIN, 0 },
	};
	u64 now_ns = fl_now_ns();
	u64 left_ns = until_ns - FL_MIN(now_ns, until_ns);
	const struct timespec left = { (time_t)(left_ns / FL_NS_PER_SEC),
				       (long)(left_ns % FL_NS_PER_SEC) };
	struct signalfd_siginfo signal;

	memcpy(all, fds, FL_MAX_WATCHED_FDS * sizeof(*fds));
	ppoll(all, COUNT, &left, NULL);
	memcpy(fds, all, FL_MAX_WATCHED_FDS * sizeof(*fds));
	if (all[SIGNALS].revents &&
	    read(watch->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGUSR2)
			return FL_HAPPENED_REQUEST;
		/* The terminal sends its signals to the command too. */
		watch->signal_to_pass_on = signal.ssi_code == SI_KERNEL ? 0 : (int)signal.ssi_signo;
		return FL_HAPPENED_INTERRUPT;
	}
	if (!all[PROCESS].revents)
		return FL_HAPPENED_NOTHING;
	close(all[PROCESS].fd);
	return --watch->processes.count ? FL_HAPPENED_NOTHING : FL_HAPPENED_EXIT;
}
