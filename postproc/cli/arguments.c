// SPDX-License-Identifier: GPL-2.0
#include "cli/arguments.h"

#include "analysis/latency/labels.h"

static void add_option(struct fl_buf *out, const char *name, const char *value)
{
	if (!value)
		return;
	fl_buf_printf(out, " --%s ", name);
	fl_add_shell_word(out, value);
}

/* Exactly, in the largest unit that allows it. */
static void add_duration(struct fl_buf *out, const char *name, u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	if (!ns)
		return;
	for (; unit + 1 < ARRAY_SIZE(units) && ns % 1000 == 0; unit++)
		ns /= 1000;
	fl_buf_printf(out, " --%s %llu%s", name, ns, units[unit]);
}

/* One of the values of an option that takes several. @first_size is where the option starts. */
static void add_member(struct fl_buf *out, size_t first_size, const char *name, const char *value)
{
	if (out->size == first_size)
		fl_buf_printf(out, " --%s %s", name, value);
	else
		fl_buf_printf(out, ",%s", value);
}

static void add_filter(struct fl_buf *out, const struct fl_filter *filter)
{
	for (size_t i = 0; i < filter->pid_count; i++)
		fl_buf_printf(out, "%s%d", i ? "," : " --pid ", filter->pids[i]);
	add_option(out, "comm", filter->comm);
	add_option(out, "cgroup", filter->cgroup);
	add_option(out, "caller", filter->caller);
	for (size_t kind = 0, start = out->size; kind < FL_KIND_COUNT; kind++)
		if (filter->kinds & BIT(kind))
			add_member(out, start, "kind", fl_kind_name(kind));
	for (size_t why = 0, start = out->size; why < FL_WHY_COUNT; why++)
		if (filter->whys & BIT(why))
			add_member(out, start, "why", fl_why_name(why));
	for (size_t mode = 0, start = out->size; mode < FL_MODE_COUNT; mode++)
		if (filter->modes & BIT(mode))
			add_member(out, start, "mode", fl_mode_name(mode));
	add_option(out, "during", filter->during);
	add_option(out, "file", filter->file);
	add_duration(out, "from", filter->from_ns);
	add_duration(out, "until", filter->until_ns);
	add_duration(out, "min-duration", filter->min_duration_ns);
}

char *fl_args_repeat(const struct fl_args *args)
{
	struct fl_buf text = {};
	char *result;

	add_filter(&text, &args->filter);
	add_option(&text, "symfs", args->read.symfs);
	add_option(&text, "kallsyms", args->read.kallsyms);
	for (size_t i = 0; i < args->operand_count; i++) {
		const char *path = args->operands[i];

		fl_buf_add_string(&text, path[0] == '-' && path[1] ? " ./" : " ");
		fl_add_shell_word(&text, path);
	}
	result = fl_strdup(fl_buf_string(&text));
	fl_buf_deinit(&text);
	return result;
}
