// SPDX-License-Identifier: GPL-2.0
#include "record/cgroup_settings.h"

#include "base/clock.h"
#include "record/kernel_files.h"
#include "record/notes.h"

/* Reading memory.stat makes the kernel add up every CPU's counts, so it is rationed. */
#define READS_PER_SECOND 4

static const char *const limits[] = { "memory.max", "memory.high", "memory.swap.max" };
static const char *const levels[] = { "memory.current", "memory.peak" };
static const char *const counters[] = {
	"workingset_refault_anon",
	"workingset_refault_file",
	"pgmajfault",
	"pgscan",
	"pgsteal",
	"high",
	"max",
	"oom_kill",
};

struct fl_noted_cgroup {
	char *path;
	u64 first_counts[ARRAY_SIZE(counters)];
	struct fl_buf notes; /* from the latest reading */
};

/* False if the cgroup is gone, or has no memory controller. */
static bool read_counters(const char *mount, const char *path, u64 counts[ARRAY_SIZE(counters)])
{
	struct fl_buf stat_text = {}, events_text = {};
	const char *stat = fl_read_kernel_file(&stat_text, "%s%s/memory.stat", mount, path);
	const char *events = fl_read_kernel_file(&events_text, "%s%s/memory.events", mount, path);
	const bool found = stat;

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		counts[i] = fl_keyed_number(stat, counters[i]);
		if (counts[i] == FL_UNKNOWN)
			counts[i] = fl_keyed_number(events, counters[i]);
	}
	fl_buf_deinit(&stat_text);
	fl_buf_deinit(&events_text);
	return found;
}

/* A pod's or a slice's limit binds the cgroups below it, which have none of their own. */
static void note_limit(struct fl_buf *notes, const char *mount, const char *path, const char *limit)
{
	struct fl_buf text = {};
	u64 lowest = FL_UNKNOWN;
	bool readable = false;
	int owner_size = 0;

	for (int size = (int)strlen(path); size >= 0; size--) {
		const char *value;

		if (path[size] && path[size] != '/')
			continue;
		value = fl_read_kernel_file(&text, "%s%.*s/%s", mount, size, path, limit);
		readable |= value != NULL;
		if (value && strcmp(value, "max") != 0 && strtoull(value, NULL, 10) < lowest) {
			lowest = strtoull(value, NULL, 10);
			owner_size = size;
		}
	}
	if (lowest != FL_UNKNOWN) {
		text.size = 0;
		fl_buf_add(&text, path, owner_size ?: 1);
		fl_note_number(notes, lowest, "cgroup.%s:%s", limit, path);
		fl_note_text(notes, fl_buf_string(&text), "cgroup.%s.owner:%s", limit, path);
	} else if (readable) {
		fl_note_text(notes, "max", "cgroup.%s:%s", limit, path);
	}
	fl_buf_deinit(&text);
}

static void read_again(const char *mount, struct fl_noted_cgroup *cgroup)
{
	struct fl_buf *notes = &cgroup->notes;
	const char *path = cgroup->path;
	u64 counts[ARRAY_SIZE(counters)];
	struct fl_buf text = {};

	if (!read_counters(mount, path, counts) && notes->size)
		return;
	notes->size = 0;
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		note_limit(notes, mount, path, limits[i]);
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		fl_note_text(notes, fl_read_kernel_file(&text, "%s%s/%s", mount, path, levels[i]),
			     "cgroup.%s:%s", levels[i], path);
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		fl_note_number(notes, fl_rise(cgroup->first_counts[i], counts[i]), "cgroup.%s:%s",
			       counters[i], path);
	fl_buf_deinit(&text);
}

void fl_cgroup_settings_add(struct fl_cgroup_settings *settings, const char *path)
{
	struct fl_noted_cgroup *cgroup;

	/* A path that starts with "/.." is outside our cgroup namespace, and so our mount. */
	if (*path != '/' || !strncmp(path, "/..", 3) ||
	    settings->cgroups.count == FL_MAX_NOTED_CGROUPS)
		return;
	fl_vec_for_each(known, &settings->cgroups)
		if (!strcmp((*known)->path, path))
			return;
	settings->mount = settings->mount ?: fl_find_mount("cgroup2");
	if (!settings->mount)
		return;
	cgroup = fl_calloc(1, sizeof(*cgroup));
	cgroup->path = fl_strdup(path);
	read_counters(settings->mount, path, cgroup->first_counts);
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		note_limit(&cgroup->notes, settings->mount, path, limits[i]);
	*fl_vec_push(&settings->cgroups) = cgroup;
	settings->read_ns = settings->read_ns ?: fl_now_ns();
}

void fl_cgroup_settings_refresh(struct fl_cgroup_settings *settings)
{
	const size_t count = settings->cgroups.count;

	if (!count || fl_now_ns() - settings->read_ns < FL_NS_PER_SEC)
		return;
	for (size_t i = 0; i < FL_MIN(count, READS_PER_SECOND); i++)
		read_again(settings->mount,
			   settings->cgroups.items[settings->next_to_read++ % count]);
	settings->read_ns = fl_now_ns();
}

void fl_cgroup_settings_note(struct fl_cgroup_settings *settings, struct fl_buf *notes)
{
	fl_vec_for_each(cgroup, &settings->cgroups) {
		read_again(settings->mount, *cgroup);
		fl_buf_add(notes, (*cgroup)->notes.data, (*cgroup)->notes.size);
	}
}

void fl_cgroup_settings_deinit(struct fl_cgroup_settings *settings)
{
	fl_vec_for_each(cgroup, &settings->cgroups) {
		free((*cgroup)->path);
		fl_buf_deinit(&(*cgroup)->notes);
		free(*cgroup);
	}
	fl_vec_deinit(&settings->cgroups);
	free(settings->mount);
}
