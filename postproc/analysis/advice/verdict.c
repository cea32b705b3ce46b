// SPDX-License-Identifier: GPL-2.0
#include "analysis/advice/verdict.h"

#include <stdarg.h>
#include <stdio.h>

void fl_say_cost(struct fl_verdict *verdict, u64 ns)
{
	const struct fl_summary *summary = verdict->summary;
	u64 whole_ns = (verdict->waits ? &summary->faults : &summary->costs)->latency.total_ns;

	fl_buf_printf(&verdict->text, "%s, %d%% of %s time", fl_format_duration(ns).text,
		      (int)fl_percent_of(FL_MIN(ns, whole_ns), whole_ns),
		      verdict->waits ? "fault" : "the job's CPU");
}

void fl_say_count_and_cost(struct fl_verdict *verdict, const char *thing, u64 ns)
{
	u64 count = verdict->found->count;

	fl_buf_printf(&verdict->text, ": %s %s%s, ", fl_format_count(count).text, thing,
		      count == 1 ? "" : "s");
	fl_say_cost(verdict, ns);
	fl_buf_add_byte(&verdict->text, '.');
}

void fl_say_code(struct fl_verdict *verdict, const char *before, const struct fl_location *code)
{
	const struct fl_function *function = code ? code->frame.function : NULL;

	if (!function)
		return;
	fl_buf_printf(&verdict->text, " %s %s", before, function->name);
	if (code->source)
		fl_buf_printf(&verdict->text, " (%s:%u)", basename(code->source), code->line);
	else if (function->module && !strstr(function->name, basename(function->module)))
		fl_buf_printf(&verdict->text, " (%s)", basename(function->module));
	fl_buf_add_byte(&verdict->text, '.');
}

const struct fl_suspect *fl_chief_suspect(const struct fl_case *found)
{
	static const struct fl_suspect nobody;
	const struct fl_suspect *chief = &nobody;

	/* One whose stack was never sampled tells the user nothing. */
	fl_vec_for_each(suspect, &found->suspects)
		if (((*suspect)->caller || (*suspect)->dropper) && (*suspect)->ns > chief->ns)
			chief = *suspect;
	return chief;
}

const struct fl_case *fl_related_case(const struct fl_verdict *verdict, enum fl_pattern pattern)
{
	static const struct fl_case empty;

	return fl_evidence_find(&verdict->summary->evidence, pattern, verdict->found->subject) ?:
		       &empty;
}

const char *fl_short_subject(const struct fl_case *found)
{
	return basename(found->subject);
}

const char *fl_case_setting(const struct fl_case *found, const char *fmt, ...)
{
	char name[FL_PATH_MAX + 64];
	va_list args;

	va_start(args, fmt);
	vsnprintf(name, sizeof(name), fmt, args);
	va_end(args);
	return fl_recording_setting(found->recording, name);
}
