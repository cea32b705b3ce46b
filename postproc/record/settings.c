// SPDX-License-Identifier: GPL-2.0
#include "record/settings.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

#include "base/map.h"
#include "record/environment.h"
#include "record/kernel_files.h"
#include "record/notes.h"

#define THP "/sys/kernel/mm/transparent_hugepage"
/* How the kernel packs a device's numbers for itself. */
#define MINOR_BITS 20

static const char *const sysctls[] = { "swappiness", "page-cluster", "overcommit_memory",
				       "nr_hugepages" };

static const char *const counters[] = {
	"compact_stall",
	"compact_fail",
	"thp_fault_alloc",
	"thp_fault_fallback",
	"pswpin",
	"pswpout",
	"pgmajfault",
	"pgscan_direct",
	"workingset_refault_anon",
	"workingset_refault_file",
};

static const struct {
	const char *name, *library;
} allocators[] = {
	{ "jemalloc", "*/libjemalloc*" },
	{ "tcmalloc", "*/libtcmalloc*" },
	{ "mimalloc", "*/libmimalloc*" },
	{ "musl", "*/ld-musl-*" },
	/* Last, since the others replace its allocator. */
	{ "glibc", "*/libc.so.6*" },
};

/* The cgroup of process @pid, which is "self" or a number. */
static void add_cgroup_of(struct fl_settings *settings, const char *pid)
{
	struct fl_buf text = {};
	char *lines = fl_read_kernel_file(&text, "/proc/%s/cgroup", pid);

	for (const char *line; (line = strsep(&lines, "\n"));)
		if (!strncmp(line, "0::", 3))
			fl_cgroup_settings_add(&settings->cgroups, line + 3);
	fl_buf_deinit(&text);
}

static pid_t first_process(const struct fl_target *target, int cgroup_fd)
{
	struct fl_buf text = {};
	const char *list = NULL;
	pid_t pid;

	if (target->pids.count)
		return target->pids.items[0];
	if (cgroup_fd >= 0)
		list = fl_read_kernel_file(&text, "/proc/self/fd/%d/cgroup.procs", cgroup_fd);
	pid = list ? (pid_t)strtol(list, NULL, 10) : 0;
	fl_buf_deinit(&text);
	return pid;
}

void fl_settings_init(struct fl_settings *settings, const struct fl_target *target, int cgroup_fd)
{
	const pid_t pid = first_process(target, cgroup_fd);
	char number[16];

	*settings = (struct fl_settings){};
	if (fl_target_is_command(target)) {
		fl_note_command_environment(&settings->environment_notes, target->command);
		add_cgroup_of(settings, "self");
	} else if (pid) {
		fl_note_process_environment(&settings->environment_notes, pid);
		snprintf(number, sizeof(number), "%d", pid);
		add_cgroup_of(settings, number);
	}
	fl_read_kernel_file(&settings->first_vmstat, "/proc/vmstat");
}

void fl_settings_update(struct fl_settings *settings, const struct fl_file_table *files)
{
	size_t count;
	const struct fl_traced_file *added = fl_file_table_since(files, &settings->files_seen,
								 &count);

	for (size_t i = 0; i < count; i++)
		if (added[i].info.flags & FL_FILE_CGROUP)
			fl_cgroup_settings_add(&settings->cgroups, added[i].path);
	fl_cgroup_settings_refresh(&settings->cgroups);
}

void fl_settings_deinit(struct fl_settings *settings)
{
	fl_buf_deinit(&settings->environment_notes);
	fl_buf_deinit(&settings->first_vmstat);
	fl_cgroup_settings_deinit(&settings->cgroups);
}

/* Of a list like "always [madvise] never". */
static const char *chosen_word(char *list)
{
	char *word = list ? strchr(list, '[') : NULL;

	if (word)
		word[strcspn(word, "]")] = '\0';
	return word ? word + 1 : NULL;
}

static void note_huge_pages(struct fl_buf *notes, struct fl_buf *text)
{
	static const char *const modes[] = { "enabled", "defrag", "shmem_enabled" };
	glob_t sizes = {};

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		fl_note_text(notes, chosen_word(fl_read_kernel_file(text, THP "/%s", modes[i])),
			     "thp.%s", modes[i]);
	glob(THP "/hugepages-*", 0, NULL, &sizes);
	for (size_t i = 0; i < sizes.gl_pathc; i++)
		fl_note_text(
			notes,
			chosen_word(fl_read_kernel_file(text, "%s/enabled", sizes.gl_pathv[i])),
			"thp.%s.enabled", strrchr(sizes.gl_pathv[i], '-') + 1);
	globfree(&sizes);
}

static u64 meminfo_bytes(const char *meminfo, const char *key)
{
	u64 kilobytes = fl_keyed_number(meminfo, key);

	return kilobytes == FL_UNKNOWN ? FL_UNKNOWN : kilobytes << 10;
}

void fl_settings_note_first(const struct fl_settings *settings, struct fl_buf *notes)
{
	char *debugfs = fl_find_mount("debugfs");
	struct fl_buf text = {};
	const char *meminfo = fl_read_kernel_file(&text, "/proc/meminfo");

	fl_note_number(notes, meminfo_bytes(meminfo, "MemTotal"), "memory.total");
	fl_note_number(notes, meminfo_bytes(meminfo, "SwapTotal"), "swap.total");
	fl_note_number(notes, meminfo_bytes(meminfo, "SwapFree"), "swap.free");
	note_huge_pages(notes, &text);
	for (size_t i = 0; i < ARRAY_SIZE(sysctls); i++)
		fl_note_text(notes, fl_read_kernel_file(&text, "/proc/sys/vm/%s", sysctls[i]),
			     "vm.%s", sysctls[i]);
	if (debugfs)
		fl_note_text(notes, fl_read_kernel_file(&text, "%s/fault_around_bytes", debugfs),
			     "fault_around_bytes");
	fl_buf_add(notes, settings->environment_notes.data, settings->environment_notes.size);
	fl_buf_deinit(&text);
	free(debugfs);
}

/* Through bdi/, since the file of the same name in queue/ waits for a disk that is frozen. */
static void note_device(struct fl_buf *notes, struct fl_buf *text, u32 device)
{
	char numbers[24], path[64], disk[PATH_MAX];
	const char *read_ahead;

	snprintf(numbers, sizeof(numbers), "%u:%u", device >> MINOR_BITS,
		 device & (BIT(MINOR_BITS) - 1));
	snprintf(path, sizeof(path), "/sys/dev/block/%s", numbers);
	if (realpath(path, disk)) {
		if (fl_read_kernel_file(text, "%s/partition", disk))
			*strrchr(disk, '/') = '\0';
		fl_note_text(notes, basename(disk), "disk:%s", numbers);
		read_ahead = fl_read_kernel_file(text, "%s/bdi/read_ahead_kb", disk);
	} else {
		read_ahead = fl_read_kernel_file(text, "/sys/class/bdi/%s/read_ahead_kb", numbers);
	}
	fl_note_text(notes, read_ahead, "read_ahead_kb:%s", numbers);
}

static void note_devices(struct fl_buf *notes, const struct fl_file_table *files)
{
	struct fl_buf text = {};
	struct fl_map seen = {};

	fl_vec_for_each(file, &files->files) {
		if (file->info.device && !fl_map_get(&seen, file->info.device, 0)) {
			fl_map_put(&seen, file->info.device, 0, file);
			note_device(notes, &text, file->info.device);
		}
	}
	fl_map_deinit(&seen);
	fl_buf_deinit(&text);
}

static bool has_library(const struct fl_file_table *files, const char *pattern)
{
	fl_vec_for_each(file, &files->files)
		if ((file->info.flags & FL_FILE_CODE) && !fnmatch(pattern, file->path, 0))
			return true;
	return false;
}

static void note_allocators(struct fl_buf *notes, const struct fl_file_table *files)
{
	struct fl_buf names = {};

	for (size_t i = 0; i < ARRAY_SIZE(allocators); i++) {
		bool is_replaced = names.size && i + 1 == ARRAY_SIZE(allocators);

		if (!is_replaced && has_library(files, allocators[i].library))
			fl_buf_printf(&names, "%s%s", names.size ? "," : "", allocators[i].name);
	}
	if (names.size)
		fl_note_text(notes, fl_buf_string(&names), "allocator");
	fl_buf_deinit(&names);
}

void fl_settings_note_last(struct fl_settings *settings, const struct fl_file_table *files,
			   struct fl_buf *notes)
{
	const char *first = fl_buf_string(&settings->first_vmstat);
	struct fl_buf text = {};
	const char *last = fl_read_kernel_file(&text, "/proc/vmstat");

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		fl_note_number(notes,
			       fl_rise(fl_keyed_number(first, counters[i]),
				       fl_keyed_number(last, counters[i])),
			       "vmstat.%s", counters[i]);
	fl_buf_deinit(&text);
	note_devices(notes, files);
	note_allocators(notes, files);
	fl_settings_update(settings, files);
	fl_cgroup_settings_note(&settings->cgroups, notes);
}
