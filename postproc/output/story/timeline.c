// SPDX-License-Identifier: GPL-2.0
#include "output/story/timeline.h"

#include "base/text.h"

/* Past this a row gives its depth as a number, or a runaway recursion would print gigabytes. */
#define MAX_INDENT 64

struct writer {
	struct fl_timeline_visitor visitor;
	const struct fl_timeline *timeline;
	FILE *out;
	struct fl_table *table; /* NULL for text */
	struct fl_buf line;
};

static struct writer *writer_of(struct fl_timeline_visitor *visitor)
{
	return container_of(visitor, struct writer, visitor);
}

static void add_visible(struct fl_buf *out, const char *text)
{
	fl_text_visible(out, text, strlen(text));
}

static u64 duration_of(const struct fl_row *row)
{
	return row->endless ? FL_UNKNOWN : row->end_ns - row->start_ns;
}

static void end_line(struct writer *writer)
{
	fl_buf_add_byte(&writer->line, '\n');
	fwrite(writer->line.data, 1, writer->line.size, writer->out);
	writer->line.size = 0;
}

static void add_seconds(struct fl_buf *out, u64 ns)
{
	fl_buf_printf(out, "%4llu.%09llu  ", ns / FL_NS_PER_SEC, ns % FL_NS_PER_SEC);
}

static void add_indent(struct fl_buf *out, u32 depth)
{
	size_t width = 2 * (size_t)FL_MIN(depth, MAX_INDENT);

	memset(fl_buf_reserve(out, width), ' ', width);
	out->size += width;
	if (depth > MAX_INDENT)
		fl_buf_printf(out, "(depth %u) ", depth);
}

static void print_heading(struct writer *writer, const struct fl_timeline_thread *thread,
			  bool name_input)
{
	struct fl_buf *line = &writer->line;

	fl_buf_add_string(line, fl_style(writer->out, FL_BOLD));
	add_visible(line, thread->holds_sections ? "Sections" : thread->comm ?: "thread");
	if (thread->pid >= 0)
		fl_buf_printf(line, ", pid %d", thread->pid);
	if (thread->ns_pid && thread->ns_pid != thread->pid)
		fl_buf_printf(line, " (%d in its own namespace)", thread->ns_pid);
	if (thread->tid >= 0)
		fl_buf_printf(line, ", tid %d", thread->tid);
	if (name_input) {
		fl_buf_add_string(line, ", in ");
		add_visible(line, thread->recording->name);
	}
	fl_buf_add_string(line, fl_style(writer->out, FL_PLAIN));
	end_line(writer);
}

static void print_row(struct fl_timeline_visitor *visitor, const struct fl_timeline_thread *thread,
		      const struct fl_row *row)
{
	struct writer *writer = writer_of(visitor);
	struct fl_buf *line = &writer->line;
	const char *detail = fl_row_phrase(writer->timeline, row);

	add_seconds(line, row->start_ns);
	fl_buf_printf(line, "%9s  ", fl_format_duration(duration_of(row)).text);
	add_indent(line, row->depth);
	add_visible(line, row->name);
	if (detail) {
		fl_buf_add_string(line, "  ");
		add_visible(line, detail);
	}
	fl_buf_add_string(line, row->inferred ? " [inferred start time]" : "");
	fl_buf_add_string(line, row->open ? " [open]" : "");
	end_line(writer);
}

static void print_edge(struct writer *writer, const struct fl_row *row, bool begins)
{
	add_seconds(&writer->line, begins ? row->start_ns : row->end_ns);
	fl_buf_add_string(&writer->line, begins ? "BEGIN " : "END   ");
	add_visible(&writer->line, row->name);
	if (begins && row->inferred)
		fl_buf_add_string(&writer->line, " [inferred start time]");
	end_line(writer);
}

#define COMMON_COLUMNS                                                                            \
	{ "depth" }, { "inferred" }, { "open" }, { "type" }, { "detail" }, { "pid" }, { "comm" }, \
		{ "host" }, { "cgroup" }, { "ns_pid" },                                           \
	{                                                                                         \
		"section"                                                                         \
	}

static const struct fl_column row_columns[] = {
	{ "tid" }, { "name" }, { "start_ns" }, { "duration_ns" }, COMMON_COLUMNS,
};

static const struct fl_column edge_columns[] = {
	{ "tid" }, { "name" }, { "time_ns" }, { "event" }, COMMON_COLUMNS,
};

static void add_common_cells(struct writer *writer, const struct fl_timeline_thread *thread,
			     const struct fl_row *row, bool start, bool end)
{
	struct fl_table *table = writer->table;

	fl_table_int(table, row->depth);
	fl_table_bool(table, start && row->inferred);
	fl_table_bool(table, end && row->open);
	fl_table_text(table, row->category);
	fl_table_text(table, row->module ?: fl_row_phrase(writer->timeline, row));
	fl_table_id(table, thread->pid);
	fl_table_text(table, thread->comm);
	fl_table_text(table, thread->recording->host);
	fl_table_text(table, row->cgroup);
	fl_table_id(table, thread->ns_pid ?: FL_NO_ID);
	fl_table_text(table, row->section);
	fl_table_end_row(table);
}

static void tabulate_row(struct fl_timeline_visitor *visitor,
			 const struct fl_timeline_thread *thread, const struct fl_row *row)
{
	struct fl_table *table = writer_of(visitor)->table;

	fl_table_id(table, thread->tid);
	fl_table_text(table, row->name);
	fl_table_time(table, row->start_ns);
	fl_table_duration(table, duration_of(row));
	add_common_cells(writer_of(visitor), thread, row, true, true);
}

static void write_edge(struct writer *writer, const struct fl_timeline_thread *thread,
		       const struct fl_row *row, bool begins)
{
	u64 end_ns = row->endless ? FL_UNKNOWN : row->end_ns;

	if (!writer->table) {
		print_edge(writer, row, begins);
		return;
	}
	fl_table_id(writer->table, thread->tid);
	fl_table_text(writer->table, row->name);
	fl_table_time(writer->table, begins ? row->start_ns : end_ns);
	fl_table_text(writer->table, begins ? "BEGIN" : "END");
	add_common_cells(writer, thread, row, begins, !begins);
}

static void write_begin(struct fl_timeline_visitor *visitor,
			const struct fl_timeline_thread *thread, const struct fl_row *row)
{
	write_edge(writer_of(visitor), thread, row, true);
}

static void write_end(struct fl_timeline_visitor *visitor, const struct fl_timeline_thread *thread,
		      const struct fl_row *row)
{
	write_edge(writer_of(visitor), thread, row, false);
}

static bool has_several_inputs(const struct fl_timeline_threads *threads)
{
	fl_vec_for_each(thread, &threads->in_order)
		if ((*thread)->recording != threads->in_order.items[0]->recording)
			return true;
	return false;
}

enum fl_status fl_write_timeline(FILE *out, enum fl_table_format format,
				 struct fl_timeline *timeline, bool events, struct fl_error *err)
{
	struct writer writer = { .visitor.begin = print_row, .timeline = timeline, .out = out };
	bool several_inputs = has_several_inputs(&timeline->threads);
	enum fl_status status = FL_OK;

	if (format != FL_FORMAT_TEXT) {
		writer.table = fl_table_create(out, format, events ? edge_columns : row_columns,
					       ARRAY_SIZE(row_columns));
		writer.visitor.begin = tabulate_row;
	}
	if (events)
		writer.visitor = (struct fl_timeline_visitor){ write_begin, write_end };
	fl_vec_for_each(thread, &timeline->threads.in_order) {
		/* Threads without rows come last. */
		if (status || (*thread)->first_ns == FL_UNKNOWN)
			break;
		if (!writer.table && thread != timeline->threads.in_order.items)
			end_line(&writer);
		if (!writer.table)
			print_heading(&writer, *thread, several_inputs);
		if (!writer.table && !events)
			fprintf(out, "%14s  %9s  NAME\n", "START", "DURATION");
		status = fl_walk_thread(timeline, *thread, &writer.visitor, err);
	}
	if (writer.table)
		fl_table_finish(writer.table);
	fl_buf_deinit(&writer.line);
	return status;
}

void fl_add_view_name(struct fl_buf *out, const struct fl_timeline_thread *thread, bool process)
{
	s32 id = process && thread->pid != FL_NO_ID ? thread->pid : thread->tid;

	if (thread->holds_sections) {
		fl_buf_add_string(out, "Sections of ");
		add_visible(out, thread->recording->name);
		return;
	}
	add_visible(out, thread->comm ?: process ? "process" : "thread");
	if (id == (process ? thread->view_pid : thread->view_tid) || id < 0)
		return;
	fl_buf_printf(out, " (%s %d in ", process ? "pid" : "tid", id);
	add_visible(out, thread->recording->name);
	fl_buf_add_byte(out, ')');
}
