// SPDX-License-Identifier: GPL-2.0
/* jit MAP_FORM: makes two functions at run time, names them as a JIT does, and stops below them. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each is "push %rbp; mov %rsp, %rbp; call; pop %rbp; ret". The first calls the second. */
static const char code[] = "\x55\x48\x89\xe5\xe8\x07\0\0\0\x5d\xc3\0\0\0\0\0"
			   "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";

static void stop(void)
{
	kill(getpid(), SIGWINCH);
	getpid();
}

int main(int argc, char **argv)
{
	char *memory = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64], other[80];
	FILE *map;

	memcpy(memory, code, sizeof(code));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	snprintf(other, sizeof(other), "%s.other", path);
	map = fopen(path, "w");
	fprintf(map, "%lx 10 JS:~outer app.js:1\nnonsense\n%p 8 JS:*inner\n", (unsigned long)memory,
		memory + 16);
	if (!strcmp(argv[1], "reused"))
		fprintf(map, "%p 4 JS:*later\n", memory + 20);
	fclose(map);
	if (!strcmp(argv[1], "symlink") && (rename(path, other) || symlink(other, path)))
		return 1;
	if (!strcmp(argv[1], "hardlink") && link(path, other))
		return 1;
	((void (*)(void (*)(void)))memory)(stop);
	unlink(path);
	unlink(other);
	return 0;
}
