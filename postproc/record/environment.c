// SPDX-License-Identifier: GPL-2.0
#include "record/environment.h"

#include <fnmatch.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "record/helper.h"
#include "record/kernel_files.h"
#include "record/notes.h"

#define PATIENCE_MS 1000
#define MAX_VARIABLE_SIZE 1024
#define MAX_NOTES_SIZE (16U << 10)

/* Any other variable may hold a secret. */
static const char *const wanted[] = {
	"MALLOC_*",	"GLIBC_TUNABLES", "TCMALLOC_*", "MIMALLOC_*",
	"PYTHONMALLOC", "GODEBUG",	  "LD_PRELOAD", "LD_BIND_NOW",
};

static u64 count_folders(const char *list)
{
	u64 count = *list != '\0';

	for (; *list; list++)
		count += *list == ':';
	return count;
}

static void note_variable(struct fl_buf *notes, const char *assignment)
{
	const char *value = strchr(assignment, '=');
	char *name;

	if (!value++)
		return;
	name = fl_asprintf("%.*s", (int)(value - 1 - assignment), assignment);
	if (!strcmp(name, "PATH"))
		fl_note_number(notes, count_folders(value), "path.folders");
	if (!strcmp(name, "LD_LIBRARY_PATH"))
		fl_note_number(notes, count_folders(value), "ld_library_path.folders");
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (!fnmatch(wanted[i], name, 0) && strlen(assignment) <= MAX_VARIABLE_SIZE)
			fl_note_text(notes, value, "env.%s", name);
	free(name);
}

static bool assigns_same_name(const char *assignment, char *const *others, size_t count)
{
	const size_t size = strcspn(assignment, "=") + 1;

	for (size_t i = 0; i < count; i++)
		if (!strncmp(assignment, others[i], size))
			return true;
	return false;
}

void fl_note_command_environment(struct fl_buf *notes, char *const *command)
{
	char *const *assignments = command + 1;
	size_t count = 0;

	if (!strcmp(basename(command[0]), "env")) {
		/* Its options can take variables away. */
		if (assignments[0] && assignments[0][0] == '-')
			return;
		while (assignments[count] && strchr(assignments[count], '='))
			note_variable(notes, assignments[count++]);
	}
	for (char **variable = environ; *variable; variable++)
		if (!assigns_same_name(*variable, assignments, count))
			note_variable(notes, *variable);
	fl_note_text(notes, "command", "environment");
}

/* In a helper: it takes the process's mmap_lock, which a stuck fault may hold. */
static void read_environment(int socket, void *argument)
{
	const pid_t pid = *(pid_t *)argument;
	struct fl_buf text = {}, notes = {};
	const char *start = fl_read_kernel_file(&text, "/proc/%d/environ", pid);

	if (!start)
		return;
	for (const char *next = start; next < start + text.size; next += strlen(next) + 1)
		note_variable(&notes, next);
	fl_note_number(&notes, pid, "environment");
	if (notes.size <= MAX_NOTES_SIZE)
		fl_helper_send(socket, notes.data, notes.size, -1);
}

void fl_note_process_environment(struct fl_buf *notes, pid_t pid)
{
	struct pollfd answer = { .events = POLLIN };
	struct fl_helper helper;
	ssize_t size;

	if (!fl_helper_start(&helper, read_environment, &pid, NULL, 0))
		return;
	answer.fd = helper.socket;
	poll(&answer, 1, PATIENCE_MS);
	size = recv(helper.socket, fl_buf_reserve(notes, MAX_NOTES_SIZE), MAX_NOTES_SIZE,
		    MSG_DONTWAIT);
	notes->size += FL_MAX(size, 0);
	fl_helper_stop(&helper);
}
