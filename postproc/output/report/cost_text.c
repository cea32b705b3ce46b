// SPDX-License-Identifier: GPL-2.0
#include "output/report/cost_text.h"

#include "output/prose.h"

/* Blocked time is worth a line from this share of the wall time. */
#define NOTABLE_BLOCKED_PERCENT 1
/* I/O outside operations is worth one from this share of the wall time, and of all waiting. */
#define NOTABLE_IO_PERCENT 5
#define NOTABLE_IO_PERCENT_OF_BLOCKED 20

/* Largest first, and none that would read 0.0%. */
static void add_parts(struct fl_buf *line, const u64 ns[FL_COST_COUNT], u64 cpu_ns)
{
	static const char *const names[FL_COST_OTHER] = {
		[FL_COST_FORK] = "fork",
		[FL_COST_EXEC] = "exec",
		[FL_COST_LOADER] = "loader",
		[FL_COST_FAULT] = "faults",
		[FL_COST_MAPPING] = "mapping calls",
		[FL_COST_EXIT] = "exit",
	};

	for (u32 shown = 0;;) {
		int top = -1;

		for (int part = 0; part < FL_COST_OTHER; part++)
			if (!(shown & BIT(part)) && (top < 0 || ns[part] > ns[top]))
				top = part;
		if (top < 0 || (shown && fl_percent_of(ns[top], cpu_ns) < 0.05))
			return;
		fl_buf_printf(line, "%s%s %s", shown ? ", " : "", names[top],
			      fl_format_share(ns[top], cpu_ns).text);
		shown |= BIT(top);
	}
}

static void write_blocked(FILE *out, const struct fl_sums *sums, const struct fl_coverage *coverage)
{
	u64 wall_ns = coverage->duration_ns, io_ns = sums->io_wait_ns;

	if (fl_percent_of(sums->cost_blocked_ns, wall_ns) >= NOTABLE_BLOCKED_PERCENT)
		fl_print_item(out, FL_PLAIN, "", "and its tasks were blocked in these for %s",
			      fl_format_duration(sums->cost_blocked_ns).text);
	if (io_ns == FL_UNKNOWN || !(coverage->lacks & FL_HAS_READS))
		return;
	if (fl_percent_of(io_ns, wall_ns) >= NOTABLE_IO_PERCENT &&
	    fl_percent_of(io_ns, io_ns + sums->cost_blocked_ns) >= NOTABLE_IO_PERCENT_OF_BLOCKED)
		fl_print_item(out, FL_YELLOW, "Disk",
			      "%s more was spent waiting for I/O, as in read() and open(); "
			      "'record --reads' shows for which files",
			      fl_format_duration(io_ns).text);
}

void fl_write_cost_text(FILE *out, const struct fl_sums *sums, const struct fl_coverage *coverage)
{
	struct fl_buf parts = {};
	u64 cpu_ns = 0, cost_ns;

	for (int part = 0; part < FL_COST_COUNT; part++)
		cpu_ns += sums->cost_ns[part];
	if (!cpu_ns)
		return;
	cost_ns = cpu_ns - sums->cost_ns[FL_COST_OTHER];
	fl_print_item(out, FL_BOLD, "Cost", "%s%s of the job's CPU time: %s of %s, in a run of %s",
		      sums->partial ? "at most " : "", fl_format_share(cost_ns, cpu_ns).text,
		      fl_format_duration(cost_ns).text, fl_format_duration(cpu_ns).text,
		      fl_format_duration(coverage->duration_ns).text);
	add_parts(&parts, sums->cost_ns, cpu_ns);
	fl_print_item(out, FL_PLAIN, "", "%s", fl_buf_string(&parts));
	write_blocked(out, sums, coverage);
	fl_buf_deinit(&parts);
}
