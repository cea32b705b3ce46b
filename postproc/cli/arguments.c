// SPDX-License-Identifier: GPL-2.0
#include "cli/arguments.h"

#include "base/text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@="

static void add_word(struct fl_buf *out, const char *word)
{
	if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
		fl_buf_add_string(out, word);
		return;
	}
	fl_buf_add_byte(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			fl_buf_add_string(out, "'\\''");
		else
			fl_buf_add_byte(out, *word);
	}
	fl_buf_add_byte(out, '\'');
}

static void add_option(struct fl_buf *out, const char *name, const char *value)
{
	if (!value)
		return;
	fl_buf_printf(out, " --%s ", name);
	add_word(out, value);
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

static void add_filter(struct fl_buf *out, const struct fl_filter *filter)
{
	const char *before = " --kind ";

	for (size_t i = 0; i < filter->pid_count; i++)
		fl_buf_printf(out, "%s%d", i ? "," : " --pid ", filter->pids[i]);
	add_option(out, "comm", filter->comm);
	for (int kind = 0; kind < FL_KIND_COUNT; kind++) {
		if (filter->kinds & BIT(kind)) {
			fl_buf_printf(out, "%s%s", before, fl_kind_name(kind));
			before = ",";
		}
	}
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
		add_word(&text, path);
	}
	result = fl_strdup(fl_buf_string(&text));
	fl_buf_deinit(&text);
	return result;
}
