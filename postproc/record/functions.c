// SPDX-License-Identifier: GPL-2.0
#include "record/functions.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <faultline/control.h>

#include "record/kernel_files.h"

/*
 * Each does enough work that the probe's cost does not swamp it. No kernel has them all: the
 * names change, and the compiler inlines some. The module skips those that it cannot find.
 */
static const char *const default_set[] = {
	/* The kinds of fault. */
	"__handle_mm_fault",
	"do_anonymous_page",
	"do_huge_pmd_anonymous_page",
	"do_fault",
	"do_wp_page",
	"do_swap_page",
	"handle_userfault",
	"hugetlb_fault",
	/* Files. */
	"filemap_map_pages",
	"filemap_fault",
	"shmem_fault",
	"finish_fault",
	"do_page_mkwrite",
	"read_pages",
	"io_schedule",
	/* Memory. */
	"__alloc_pages",
	"__alloc_pages_noprof",
	"__alloc_frozen_pages_noprof",
	"__mem_cgroup_charge",
	"try_to_free_pages",
	"try_to_free_mem_cgroup_pages",
	"try_to_compact_pages",
	/* Execs. */
	"do_filp_open",
	"do_file_open",
	"bprm_execve",
	"kernel_read",
	"begin_new_exec",
	"exit_mmap",
	"unmap_vmas",
	"free_pgtables",
	"setup_arg_pages",
	"vm_mmap_pgoff",
};

struct choice {
	struct fl_context *context;
	struct fl_buf *names;
	struct fl_map seen;
};

static void choose(struct choice *choice, const char *name)
{
	name = fl_intern(choice->context, name);
	if (fl_map_get(&choice->seen, (uintptr_t)name, 0))
		return;
	fl_map_put(&choice->seen, (uintptr_t)name, 0, choice);
	fl_buf_add(choice->names, name, strlen(name) + 1);
}

/* ThinLTO adds ".llvm.DIGITS" to the names of some static functions. */
static bool matches(const char *glob, const char *name)
{
	const char *suffix = strstr(name, ".llvm.");
	char *plain;
	bool found;

	if (!fnmatch(glob, name, 0))
		return true;
	if (!suffix)
		return false;
	plain = fl_asprintf("%.*s", (int)(suffix - name), name);
	found = !fnmatch(glob, plain, 0);
	free(plain);
	return found;
}

static bool may_have_thinlto_names(void)
{
	struct fl_buf text = {};
	bool is_by_clang = strstr(fl_read_kernel_file(&text, "/proc/version") ?: "", "clang");

	fl_buf_deinit(&text);
	return is_by_clang;
}

static FILE *open_function_list(struct fl_error *err)
{
	char *tracefs = fl_find_mount("tracefs");
	char *debugfs = fl_find_mount("debugfs");
	char path[PATH_MAX];
	FILE *list;

	/* debugfs mounts it on first use. */
	if (tracefs)
		snprintf(path, sizeof(path), "%s/available_filter_functions", tracefs);
	else
		snprintf(path, sizeof(path), "%s/tracing/available_filter_functions",
			 debugfs ?: "");
	free(tracefs);
	free(debugfs);
	list = fopen(path, "re");
	if (!list)
		fl_fail(err, FL_E_SYSTEM,
			"--func needs tracefs; run: mount -t tracefs none /sys/kernel/tracing");
	return list;
}

static enum fl_status choose_matches(struct choice *choice, const char *const *globs, size_t count,
				     struct fl_error *err)
{
	FILE *list = open_function_list(err);
	enum fl_status status = FL_OK;
	char line[1024];
	bool *matched;

	if (!list)
		return count ? FL_E_SYSTEM : FL_OK;
	matched = fl_calloc(count, sizeof(*matched));
	while (fgets(line, sizeof(line), list)) {
		line[strcspn(line, " \n")] = '\0';
		for (size_t i = 0; strstr(line, ".llvm.") && i < ARRAY_SIZE(default_set); i++)
			if (matches(default_set[i], line))
				choose(choice, line);
		for (size_t i = 0; i < count; i++) {
			if (!matches(globs[i], line))
				continue;
			matched[i] = true;
			choose(choice, line);
		}
	}
	fclose(list);
	for (size_t i = 0; i < count && !status; i++)
		if (!matched[i])
			status =
				fl_fail(err, FL_E_UNSUPPORTED,
					"--func %s: no kernel function that can be traced matches; "
					"see available_filter_functions in tracefs",
					globs[i]);
	free(matched);
	return status;
}

enum fl_status fl_functions_choose(struct fl_context *context, struct fl_buf *names,
				   const char *const *globs, size_t count, struct fl_error *err)
{
	struct choice choice = { .context = context, .names = names };
	enum fl_status status = FL_OK;

	for (size_t i = 0; i < ARRAY_SIZE(default_set); i++)
		choose(&choice, default_set[i]);
	/* The list is long, so it is read only if it may be needed. */
	if (count || may_have_thinlto_names())
		status = choose_matches(&choice, globs, count, err);
	if (!status &&
	    (choice.seen.count > FL_MAX_FUNCTIONS || names->size > FL_MAX_FUNCTIONS_SIZE))
		status = fl_fail(err, FL_E_LIMIT,
				 "--func: %zu functions match, and the limit is %d; narrow it",
				 choice.seen.count, FL_MAX_FUNCTIONS);
	fl_map_deinit(&choice.seen);
	return status;
}

void fl_functions_find_called(struct fl_map *called, const struct fl_page *page)
{
	const u8 *next = (const u8 *)(page + 1), *end = (const u8 *)page + page->size;

	while (next < end) {
		const struct fl_rec_instant *record = (const void *)next;

		if (record->head.type == FL_REC_CALL_ENTER)
			fl_map_put(called, (u64)(s64)record->value, 0, called);
		next += *next & FL_REC_BRIEF ? sizeof(struct fl_rec_brief) : record->head.size;
	}
}

static bool was_called(const struct fl_map *called, int control, const char *glob)
{
	for (size_t i = 0; i < called->capacity; i++) {
		struct fl_symbol_request request = { .address = called->entries[i].key[0] };

		if (!called->entries[i].value || ioctl(control, FL_IOC_SYMBOL, &request))
			continue;
		request.text[strcspn(request.text, "+")] = '\0';
		if (matches(glob, request.text))
			return true;
	}
	return false;
}

void fl_functions_warn_of_uncalled(struct fl_context *context, const struct fl_map *called,
				   int control, const char *const *globs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!was_called(called, control, globs[i]))
			fl_warn(context,
				"--func %s: no call was recorded; calls are followed only inside "
				"faults, execs, forks, exits and mapping calls",
				globs[i]);
}
