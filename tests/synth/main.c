// SPDX-License-Identifier: GPL-2.0
/* Write a synthesised dump, and print what is in it as JSON. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "synth.h"

int main(int argc, char **argv)
{
	struct synth_options options = {
		.cpus = 4, .faults_per_process = 300, .files = 200, .page_size = FL_PAGE_SIZE
	};
	struct fl_dump_writer writer;
	struct synth_answers answers;
	struct fl_error err;
	int option;
	int fd;

	while ((option = getopt(argc, argv, "cp:")) == 'c' || option == 'p') {
		if (option == 'c')
			options.calls = true;
		else
			options.path = optarg;
	}
	argc -= optind - 1;
	argv += optind - 1;
	if (option != -1 || argc < 3 || argc > 5) {
		fputs("usage: synth-dump [-c] [-p PATH] FILE FAULTS [FAULTS_A_PROCESS [SEED]]\n",
		      stderr);
		return 2;
	}
	options.faults = strtoull(argv[2], NULL, 10);
	if (argc > 3)
		options.faults_per_process = strtoul(argv[3], NULL, 10) ?: 1;
	if (argc > 4)
		options.seed = strtoull(argv[4], NULL, 10);
	fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (fd < 0 || fl_dump_writer_init(&writer, fd, argv[1], FL_PACKED_VERSION, &err)) {
		perror(argv[1]);
		return 1;
	}
	answers = synth_write(&options, &writer);
	fl_dump_writer_deinit(&writer);
	printf("{\"faults\": %llu, \"fault_ns\": %llu, \"execs\": %llu, \"events\": %llu}\n",
	       options.faults, answers.fault_ns, answers.execs, answers.events);
	return close(fd) != 0;
}
