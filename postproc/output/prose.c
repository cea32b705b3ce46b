// SPDX-License-Identifier: GPL-2.0
#include "output/prose.h"

#include <stdarg.h>

#include "analysis/fields/value.h"

void fl_print_line(FILE *out, enum fl_style style, const char *fmt, ...)
{
	struct fl_buf visible = {};
	va_list args;
	char *raw;
	int length;

	va_start(args, fmt);
	length = vasprintf(&raw, fmt, args);
	va_end(args);
	if (length < 0)
		return;
	fl_text_visible(&visible, raw, length);
	if (style == FL_PLAIN)
		fprintf(out, "%s\n", fl_buf_string(&visible));
	else
		fprintf(out, "%s%s%s\n", fl_style(out, style), fl_buf_string(&visible),
			fl_style(out, FL_PLAIN));
	free(raw);
	fl_buf_deinit(&visible);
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
