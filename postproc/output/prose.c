// SPDX-License-Identifier: GPL-2.0
#include "output/prose.h"

#include <stdarg.h>

#include "analysis/fields/value.h"

/* Appends nothing if memory runs out. */
static FL_PRINTF(2, 0) void add_visibly(struct fl_buf *out, const char *fmt, va_list args)
{
	char *raw;
	int length = vasprintf(&raw, fmt, args);

	if (length < 0)
		return;
	fl_text_visible(out, raw, length);
	free(raw);
}

static void put_line(FILE *out, enum fl_style style, const char *line)
{
	if (style == FL_PLAIN)
		fprintf(out, "%s\n", line);
	else
		fprintf(out, "%s%s%s\n", fl_style(out, style), line, fl_style(out, FL_PLAIN));
}

void fl_print_line(FILE *out, enum fl_style style, const char *fmt, ...)
{
	struct fl_buf line = {};
	va_list args;

	va_start(args, fmt);
	add_visibly(&line, fmt, args);
	va_end(args);
	put_line(out, style, fl_buf_string(&line));
	fl_buf_deinit(&line);
}

static bool is_percentage(const char *text)
{
	size_t digits = strspn(text, "0123456789.");

	return digits && text[digits] == '%';
}

/* A number stays with its unit, a share with its name, and what is between backquotes whole. */
static size_t word_length(const char *text)
{
	const char *end = text;

	for (bool joined = false; *end; end++) {
		const char *closing = *end == '`' ? strchr(end + 1, '`') : NULL;

		if (closing) {
			end = closing;
		} else if (*end == ' ') {
			if (joined ||
			    !((end[-1] >= '0' && end[-1] <= '9') || is_percentage(end + 1)))
				break;
			joined = true;
		}
	}
	return end - text;
}

void fl_print_item(FILE *out, enum fl_style style, const char *label, const char *fmt, ...)
{
	size_t width = fl_terminal_width(out) ?: SIZE_MAX;
	size_t indent = label ? FL_LABEL_WIDTH : 0;
	struct fl_buf text = {}, line = {};
	va_list args;

	va_start(args, fmt);
	add_visibly(&text, fmt, args);
	va_end(args);
	fl_buf_printf(&line, "%-*s", (int)indent, label ?: "");
	for (const char *word = fl_buf_string(&text); *word;) {
		size_t gap = strspn(word, " "), before = line.size;
		size_t length = gap + word_length(word + gap);

		fl_buf_add(&line, word, length);
		if (before > indent && fl_text_width(fl_buf_string(&line)) > width) {
			line.size = before;
			put_line(out, style, fl_buf_string(&line));
			line.size = 0;
			fl_buf_printf(&line, "%*s", (int)indent, "");
			length = gap;
		}
		word += length;
	}
	put_line(out, style, fl_buf_string(&line));
	fl_buf_deinit(&text);
	fl_buf_deinit(&line);
}

struct fl_short_text fl_format_share(u64 part, u64 whole)
{
	double percent = whole ? fl_percent_of(part, whole) : 0;
	struct fl_short_text out;

	if (part < whole && percent > 99)
		percent = 99;
	snprintf(out.text, sizeof(out.text), "%.*f%%", percent < 9.95, percent);
	return out;
}

void fl_add_time_split(struct fl_buf *out, u64 cpu_ns, u64 blocked_ns, u64 runnable_ns)
{
	static const char *const names[] = { "on CPU", "blocked", "runnable" };
	const u64 parts[] = { cpu_ns, blocked_ns, runnable_ns };
	u64 whole_ns = cpu_ns + blocked_ns + runnable_ns;
	const char *separator = "";

	if (cpu_ns == whole_ns) {
		fl_buf_add_string(out, "all on CPU");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (!parts[i])
			continue;
		fl_buf_printf(out, "%s%.0f%% %s", separator, fl_percent_of(parts[i], whole_ns),
			      names[i]);
		if (i)
			fl_buf_printf(out, " (%s)", fl_format_duration(parts[i]).text);
		separator = ", ";
	}
}
