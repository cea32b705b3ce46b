// SPDX-License-Identifier: GPL-2.0
/* Each way to call exec, and to fail at it, in a process of its own. PROGRAM exits with 0. */
#include "workload.h"

#include <pthread.h>
#include <sys/stat.h>

static char *arguments[] = { "program", NULL };
static const char *program;

static void expect_exec(const char *label, const char *path, int result)
{
	answer(label, "\"path\": \"%s\", \"result\": %d", path, result);
}

static void try_exec(const char *label, const char *path, int error)
{
	expect_exec(label, path, -error);
	execv(path, arguments);
	if (errno != error)
		err(1, "%s", label);
}

static void create(const char *path, const char *text, mode_t mode)
{
	write_file(path, text);
	must(chmod(path, mode));
}

static void plain(void)
{
	try_exec("exec-plain", program, 0);
}

static void missing(void)
{
	try_exec("exec-missing", "/no/such/program", ENOENT);
}

static void forbidden(void)
{
	create("forbidden", "", 0644);
	try_exec("exec-forbidden", "./forbidden", EACCES);
}

static void malformed(void)
{
	create("malformed", "neither a script nor ELF\n", 0755);
	try_exec("exec-malformed", "./malformed", ENOEXEC);
}

static void bad_pointer(void)
{
	answer("exec-bad-pointer", "\"path\": null, \"result\": %d", -EFAULT);
	if (syscall(SYS_execve, 8L, arguments, environ) != -1 || errno != EFAULT)
		err(1, "exec-bad-pointer");
}

/* The kernel has to fault the path in: it cannot be read as the call begins. */
static void path_not_resident(void)
{
	int fd = must(memfd_create("path", 0));

	must(write(fd, program, strlen(program)));
	expect_exec("exec-path-not-resident", program, 0);
	must(execv((char *)must(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0)), arguments));
}

static void script(void)
{
	char line[256];

	snprintf(line, sizeof(line), "#!%s\n", program);
	create("script", line, 0755);
	try_exec("exec-script", "./script", 0);
}

static void at(void)
{
	expect_exec("exec-at", program, 0);
	must(syscall(SYS_execveat, AT_FDCWD, program, arguments, environ, 0));
}

static void *exec_in_thread(void *unused)
{
	try_exec("exec-thread", program, 0);
	return NULL;
}

static void from_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, exec_in_thread, NULL);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static void (*const forms[])(void) = {
		plain,	missing, forbidden,   malformed, bad_pointer, path_not_resident,
		script, at,	 from_thread,
	};

	if (argc != 2)
		errx(2, "usage: exec_forms PROGRAM");
	program = argv[1];
	for (size_t i = 0; i < sizeof(forms) / sizeof(forms[0]); i++) {
		pid_t child = must(fork());

		if (!child) {
			forms[i]();
			exit(0);
		}
		reap(child);
	}
	return 0;
}
