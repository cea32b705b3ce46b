// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit_map.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/elf_file.h"

#define MAX_MAP_SIZE (256 << 20)
/* How many functions that start below an address are looked at, to see whether they reach it. */
#define MAX_OVERLAP 1024

struct fl_jit_function {
	u64 start;
	u64 end;
	u64 reach; /* the highest end of this and of all that start before it */
	const char *name;
};

static bool parse_number(char **text, u64 *number)
{
	if (!isxdigit((u8) * *text))
		return false;
	*number = strtoull(*text, text, 16);
	return *(*text)++ == ' ';
}

static void parse_line(struct fl_jit_map *map, char *line)
{
	u64 start, size;

	line[strcspn(line, "\r")] = '\0';
	if (parse_number(&line, &start) && parse_number(&line, &size) && *line &&
	    start + size > start)
		*fl_vec_push(&map->functions) = (struct fl_jit_function){ start, start + size,
									  .name = line };
}

static int compare_starts(const void *left, const void *right)
{
	const struct fl_jit_function *a = left, *b = right;

	return FL_COMPARE(a->start, b->start);
}

void fl_jit_map_parse(struct fl_jit_map *map)
{
	char *line = (char *)fl_buf_string(&map->text), *end = line + map->text.size, *newline;
	u64 reach = 0;

	/* A last line with no end is still being written. */
	for (; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
		*newline = '\0';
		parse_line(map, line);
	}
	fl_vec_sort(&map->functions, compare_starts);
	fl_vec_for_each(function, &map->functions)
		function->reach = reach = FL_MAX(reach, function->end);
}

static const char *objection(const struct stat *file, const struct fl_jit_process *process)
{
	if (!S_ISREG(file->st_mode) || file->st_nlink != 1)
		return "it is a link, or not a regular file";
	if (file->st_uid && file->st_uid != geteuid() && file->st_uid != process->uid)
		return "it belongs to another user";
	if (file->st_mtime < process->alive_sec)
		return "it is older than the process";
	return file->st_size > MAX_MAP_SIZE ? "it is over the limit of 256 MiB" : NULL;
}

/* @place is the file itself, opened with O_PATH, so it cannot be swapped after the checks. */
static enum fl_status read_map(struct fl_jit_map *map, int place, const char *path,
			       const struct fl_jit_process *process, struct fl_error *err)
{
	const char *why;
	struct stat file;
	ssize_t size;
	int fd;

	if (fstat(place, &file))
		return fl_fail_errno(err, "%s", path);
	why = objection(&file, process);
	if (why)
		return fl_fail(err, FL_E_UNSUPPORTED, "%s: %s", path, why);
	fd = fl_reopen(place);
	if (fd < 0)
		return fl_fail_errno(err, "%s", path);
	size = read(fd, fl_buf_reserve(&map->text, file.st_size), file.st_size);
	map->text.size = FL_MAX(size, 0);
	close(fd);
	fl_jit_map_parse(map);
	return FL_OK;
}

/* Frees @folder. A link there would lead out of a container, and is not followed. */
static enum fl_status load_from(struct fl_jit_map *map, char *folder, s32 pid,
				const struct fl_jit_process *process, struct fl_error *err)
{
	int directory = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	char *path = fl_asprintf("%s/perf-%d.map", folder, pid);
	int place = directory < 0 ?
			    -1 :
			    openat(directory, basename(path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
	enum fl_status status = place < 0 ? FL_END : read_map(map, place, path, process, err);

	if (place >= 0)
		close(place);
	if (directory >= 0)
		close(directory);
	free(path);
	free(folder);
	return status;
}

enum fl_status fl_jit_map_load(struct fl_jit_map *map, const struct fl_jit_process *process,
			       struct fl_error *err)
{
	enum fl_status status = load_from(map, fl_asprintf("/proc/%d/root/tmp", process->pid),
					  process->ns_pid ?: process->pid, process, err);

	return status == FL_END ? load_from(map, fl_strdup("/tmp/."), process->pid, process, err) :
				  status;
}

void fl_jit_map_describe(const struct fl_jit_map *map, u64 address, struct fl_code_names *names)
{
	const struct fl_jit_function *functions = map->functions.items, *found = NULL;
	size_t low = 0, high = map->functions.count;

	names->count = 0;
	names->offset = 0;
	names->in_static_runtime = false;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low && functions[low - 1].reach > address; low--) {
		const struct fl_jit_function *function = &functions[low - 1];

		if (high - low == MAX_OVERLAP)
			return;
		if (function->end <= address)
			continue;
		if (found && strcmp(found->name, function->name) != 0)
			return;
		found = found ?: function;
	}
	if (!found)
		return;
	names->places[names->count++] = (struct fl_source_place){ found->name };
	names->offset = address - found->start;
}

void fl_jit_map_deinit(struct fl_jit_map *map)
{
	fl_buf_deinit(&map->text);
	fl_vec_deinit(&map->functions);
}
