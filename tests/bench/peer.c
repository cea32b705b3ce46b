// SPDX-License-Identifier: GPL-2.0
/* Usage: peer OBJECT COMMAND... Run COMMAND under peer.bpf.c, and say how many faults it recorded.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "peer.h"

static int run(char **command)
{
	pid_t child = fork();
	int status;

	if (!child) {
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "%s", command[0]);
	return status != 0;
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc > 2 ? bpf_object__open(argv[1]) : NULL;
	static struct peer_memory memory;
	struct bpf_program *program = NULL;
	unsigned long long faults = 0;
	int status, key = 0;

	if (!object || bpf_object__load(object))
		errx(2, "usage, as root: peer peer.bpf.o COMMAND...");
	while ((program = bpf_object__next_program(object, program)))
		if (!bpf_program__attach(program))
			err(1, "%s", bpf_program__name(program));
	status = run(argv + 2);
	if (bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, ".bss"), &key, &memory))
		err(1, "reading the rings");
	for (int cpu = 0; cpu < PEER_CPUS; cpu++)
		faults += memory.rings[cpu].written;
	printf("recorded %llu\n", faults);
	return status;
}
