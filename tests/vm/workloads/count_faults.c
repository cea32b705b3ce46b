// SPDX-License-Identifier: GPL-2.0
/* Run a command, and count its page-fault tracepoints with the kernel's own perf events. */
#include "workload.h"

#include <linux/perf_event.h>
#include <sys/prctl.h>

/* The command's count is the family's less this process's, since no event can begin at a fork. */
struct counter {
	int family;
	int self;
};

static int open_event(long id, bool inherit)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = id,
		.disabled = 1,
		.inherit = inherit,
	};

	return must(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

static struct counter open_counter(const char *tracepoint)
{
	char path[128], text[32] = "";
	long id;
	int fd;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/exceptions/%s/id", tracepoint);
	fd = must(open(path, O_RDONLY));
	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	id = strtol(text, NULL, 10);
	return (struct counter){ open_event(id, true), open_event(id, false) };
}

static long read_counter(struct counter counter)
{
	long family, self;

	must(read(counter.family, &family, sizeof(family)));
	must(read(counter.self, &self, sizeof(self)));
	return family - self;
}

int main(int argc, char **argv)
{
	struct counter user = open_counter("page_fault_user");
	struct counter kernel = open_counter("page_fault_kernel");
	pid_t child;

	if (argc < 2)
		errx(2, "usage: count_faults COMMAND...");
	must(prctl(PR_TASK_PERF_EVENTS_ENABLE));
	child = must(fork());
	if (!child)
		must(execvp(argv[1], argv + 1));
	reap(child);
	must(prctl(PR_TASK_PERF_EVENTS_DISABLE));
	answer("tracepoints", "\"user\": %ld, \"kernel\": %ld", read_counter(user),
	       read_counter(kernel));
	return 0;
}
