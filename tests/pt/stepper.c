// SPDX-License-Identifier: GPL-2.0
/*
 * Single-step a program and its descendants, and log what each thread executes.
 *
 *	stepper LOG PROGRAM [ARG...]
 *
 * A line of LOG is a thread id and one of:
 *
 *	at ADDRESS BYTES		stopped before this instruction; may repeat
 *	signal				a handler runs before that instruction does
 *	map START END OFFSET PATH	an executable mapping; may repeat
 *	exec PATH
 *	fork TID, clone TID		made a process, or a thread
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_INSN_SIZE 15

static void log_maps(FILE *log, pid_t tid)
{
	char line[PATH_MAX + 128];
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%d/maps", tid);
	maps = fopen(line, "r");
	if (!maps)
		err(1, "%s", line);
	while (fgets(line, sizeof(line), maps)) {
		char start[17], end[17], offset[17], mode[5];
		int path;

		if (sscanf(line, "%16[^-]-%16s %4s %16s %*s %*s %n", start, end, mode, offset,
			   &path) == 4 &&
		    mode[2] == 'x' && line[path])
			fprintf(log, "%d map %s %s %s %s", tid, start, end, offset, line + path);
	}
	fclose(maps);
}

static void log_exec(FILE *log, pid_t tid)
{
	char link[64], path[PATH_MAX];
	ssize_t length;

	snprintf(link, sizeof(link), "/proc/%d/exe", tid);
	length = readlink(link, path, sizeof(path));
	if (length < 0)
		err(1, "%s", link);
	fprintf(log, "%d exec %.*s\n", tid, (int)length, path);
}

static void log_position(FILE *log, pid_t tid)
{
	unsigned char code[MAX_INSN_SIZE];
	struct iovec local = { code, sizeof(code) }, remote = { NULL, sizeof(code) };
	struct user_regs_struct regs;
	ssize_t size;

	if (ptrace(PTRACE_GETREGS, tid, NULL, &regs))
		err(1, "registers of thread %d", tid);
	/* Only a system call changes the mappings, and only then is orig_rax a call's number. */
	if ((long)regs.orig_rax >= 0)
		log_maps(log, tid);
	remote.iov_base = (void *)regs.rip;
	size = process_vm_readv(tid, &local, 1, &remote, 1, 0);
	if (size <= 0)
		err(1, "code of thread %d at %llx", tid, regs.rip);
	fprintf(log, "%d at %llx ", tid, regs.rip);
	for (ssize_t i = 0; i < size; i++)
		fprintf(log, "%02x", code[i]);
	fputc('\n', log);
}

/* Returns the signal to deliver when the thread goes on, or 0. */
static int log_stop(FILE *log, pid_t tid, int status)
{
	int event = status >> 16, signal = WSTOPSIG(status);
	unsigned long child;

	if (event == PTRACE_EVENT_EXEC) {
		log_exec(log, tid);
	} else if (event) {
		if (ptrace(PTRACE_GETEVENTMSG, tid, NULL, &child))
			err(1, "child of thread %d", tid);
		fprintf(log, "%d %s %lu\n", tid, event == PTRACE_EVENT_CLONE ? "clone" : "fork",
			child);
	}
	log_position(log, tid);
	/* SIGSTOP is how a new tracee reports, and the workloads ignore SIGCHLD. */
	if (signal == SIGTRAP || signal == SIGSTOP || signal == SIGCHLD)
		return 0;
	fprintf(log, "%d signal\n", tid);
	return signal;
}

/* Returns with the child running towards its exec, which is the first stop to be logged. */
static void launch(char **argv)
{
	const long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			     PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
	char *no_environment[] = { NULL };
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			err(1, "ptrace");
		raise(SIGSTOP);
		execve(argv[0], argv, no_environment);
		err(1, "%s", argv[0]);
	}
	if (waitpid(pid, NULL, 0) != pid || ptrace(PTRACE_SETOPTIONS, pid, NULL, options) ||
	    ptrace(PTRACE_CONT, pid, NULL, NULL))
		err(1, "cannot trace %s", argv[0]);
}

int main(int argc, char **argv)
{
	int status;
	FILE *log;
	pid_t tid;

	if (argc < 3)
		errx(2, "usage: stepper LOG PROGRAM [ARG...]");
	log = fopen(argv[1], "we");
	if (!log)
		err(1, "%s", argv[1]);
	launch(argv + 2);
	while ((tid = waitpid(-1, &status, __WALL)) > 0) {
		if (WIFSTOPPED(status)) {
			long signal = log_stop(log, tid, status);

			if (ptrace(PTRACE_SINGLESTEP, tid, NULL, signal))
				err(1, "cannot step thread %d", tid);
		} else if (status) {
			errx(1, "thread %d ended with status %#x", tid, status);
		}
	}
	if (errno != ECHILD || fclose(log))
		err(1, "%s", argv[1]);
	return 0;
}
