// SPDX-License-Identifier: GPL-2.0
/* Text that users may well bring, and that we don't read. Each is refused by name. */
#include "input/text/text_reader.h"

/* Tools say who they are at the top, though a prompt or a banner may come first. */
#define SIGNATURE_LINES 40
#define MAX_SIGNATURE_COLUMN 200

struct other_tool {
	const char *start; /* of a line, after its blanks */
	const char *later; /* what that line also holds, or NULL */
	const char *advice;
};

#define PERF_REPORT "is the output of `perf report`; give the perf.data, or `perf script` text"
#define FTRACE_EVENTS \
	"is an ftrace event or function trace; of ftrace's text, only function_graph is read"
#define TRACE_JSON "is a JSON trace for a viewer; open it in the Perfetto UI or speedscope"
#define STRACE "is the output of strace, which has no stacks; try `faultline record -- PROGRAM`"

static const struct other_tool tools[] = {
	{ "# Overhead ", NULL, PERF_REPORT },
	{ "# Children ", " Self ", PERF_REPORT },
	{ "# Samples: ", " of event", PERF_REPORT },
	{ "Performance counter stats for ", NULL,
	  "is the output of `perf stat`, which has no stacks; use `perf record -g`" },
	{ "# tracer: ", NULL, FTRACE_EVENTS },
	{ "{", "\"traceEvents\"", TRACE_JSON },
	{ "\"traceEvents\"", NULL, TRACE_JSON },
	{ "{", "speedscope.app", TRACE_JSON },
	{ "<svg ", NULL, "is an SVG picture; give the stacks that it was drawn from" },
	{ "<!DOCTYPE svg", NULL, "is an SVG picture; give the stacks that it was drawn from" },
	{ "Flat profile:", NULL, "is a gprof report; draw it with gprof2dot" },
	{ "# callgrind format", NULL, "is a callgrind profile; read it with callgrind_annotate" },
	{ "execve(\"", ") = ", STRACE },
	{ "% time ", " usecs/call ", STRACE },
	{ "Full thread dump ", NULL,
	  "is a Java thread dump; fold it with FlameGraph's stackcollapse-jstack.pl" },
	{ "#0  ", " at ", "is a gdb backtrace; fold it with FlameGraph's stackcollapse-gdb.pl" },
	{ "[", " stacks with outstanding allocations",
	  "is the output of bcc's memleak, whose totals repeat at each interval; of bcc's tools, "
	  "profile, offcputime and stackcount are read" },
	{ "[", "|@", "is a bpftrace histogram; aggregate by stack instead: @[ustack] = count()" },
};

static const struct other_tool *recognise(const struct fl_source *source)
{
	struct fl_lines lines;
	struct fl_slice line;

	fl_lines_init(&lines, source);
	while (lines.number < SIGNATURE_LINES && fl_lines_next(&lines, &line)) {
		line = fl_slice_trim(line);
		line.end = line.start + FL_MIN(fl_slice_size(line), MAX_SIGNATURE_COLUMN);
		for (const struct other_tool *tool = tools; tool < tools + ARRAY_SIZE(tools);
		     tool++)
			if (fl_slice_starts(line, tool->start) &&
			    (!tool->later || fl_slice_search(line, tool->later)))
				return tool;
	}
	return NULL;
}

static bool other_detect(const struct fl_source *source, const struct fl_read_options *options)
{
	return recognise(source);
}

static enum fl_status other_create(const struct fl_source *source,
				   const struct fl_read_options *options, struct fl_reader **reader,
				   struct fl_error *err)
{
	const struct other_tool *tool = recognise(source);

	return fl_fail(err, FL_E_UNSUPPORTED, "%s: %s", source->name,
		       tool ? tool->advice : "unknown format");
}

const struct fl_format fl_other_tools_format = { .detect = other_detect, .create = other_create };
