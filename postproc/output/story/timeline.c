// SPDX-License-Identifier: GPL-2.0
#include "output/story/timeline.h"

#include "base/text.h"
#include "output/digits.h"

/* Past this a row gives its depth as a number, or a runaway recursion would print gigabytes. */
#define MAX_INDENT 64

struct writer {
	struct fl_timeline_visitor visitor;
	FILE *out;
	struct fl_table *table; /* NULL for text */
	struct fl_buf line;
};

static void add_visible(struct fl_buf *out, const char *text)
{
	fl_text_visible(out, text, strlen(text));
}

static void add_fault_detail(struct fl_buf *out, const struct fl_row_fault *fault)
{
	fl_add_hex(out, fault->address);
	fl_buf_printf(out, " in %s", fault->place);
	if (fault->offset != FL_UNKNOWN)
		fl_buf_printf(out, "+0x%llx", fault->offset);
	if (fault->mode != FL_MODE_USER)
		fl_buf_printf(out, ", %s", fl_mode_name(fault->mode));
	if (fault->retries)
		fl_buf_printf(out, ", %u %s", fault->retries,
			      fault->retries > 1 ? "retries" : "retry");
}

/* What the name leaves out, as a phrase to be freed; NULL if nothing. */
static char *detail_of(const struct fl_row *row)
{
	struct fl_buf text = {};

	if (row->type == FL_ROW_FAULT) {
		add_fault_detail(&text, row->fault);
	} else if (row->type == FL_ROW_WAIT && row->wait->waker) {
		fl_buf_printf(&text, "woken by %s", row->wait->waker);
		if (row->wait->waker_tid != FL_NO_ID)
			fl_buf_printf(&text, " (%d)", row->wait->waker_tid);
	} else if (row->type == FL_ROW_EXEC && !row->open && row->exec->result) {
		fl_buf_printf(&text, "failed: %s", strerror((int)-(u32)row->exec->result));
	} else if (row->type == FL_ROW_EXEC && row->exec->interpreter) {
		fl_buf_printf(&text, "run by %s", row->exec->interpreter);
	} else {
		return NULL;
	}
	return (char *)fl_buf_string(&text);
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
	add_visible(line, thread->comm ?: "thread");
	if (thread->pid != FL_NO_ID)
		fl_buf_printf(line, ", pid %d", thread->pid);
	if (thread->tid != FL_NO_ID)
		fl_buf_printf(line, ", tid %d", thread->tid);
	if (name_input) {
		fl_buf_add_string(line, ", in ");
		add_visible(line, thread->recording->name);
	}
	fl_buf_add_string(line, fl_style(writer->out, FL_PLAIN));
	end_line(writer);
}

static void print_row(struct writer *writer, const struct fl_row *row)
{
	struct fl_buf *line = &writer->line;
	char *detail = detail_of(row);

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
	free(detail);
}

static void print_edge(struct fl_timeline_visitor *visitor, const struct fl_row_edge *edge)
{
	struct writer *writer = container_of(visitor, struct writer, visitor);

	add_seconds(&writer->line, edge->time_ns);
	fl_buf_add_string(&writer->line, edge->begins ? "BEGIN " : "END   ");
	add_visible(&writer->line, edge->row->name);
	if (edge->begins && edge->row->inferred)
		fl_buf_add_string(&writer->line, " [inferred start time]");
	end_line(writer);
}

static const struct fl_column row_columns[] = {
	{ "tid" },  { "name" }, { "start_ns" }, { "duration_ns" }, { "depth" }, { "inferred" },
	{ "open" }, { "type" }, { "detail" },	{ "pid" },	   { "comm" },	{ "host" },
};

static const struct fl_column edge_columns[] = {
	{ "tid" },  { "name" }, { "time_ns" }, { "event" }, { "depth" }, { "inferred" },
	{ "open" }, { "type" }, { "detail" },  { "pid" },   { "comm" },	 { "host" },
};

/* The columns that follow the first four. */
static void end_table_row(struct fl_table *table, const struct fl_timeline_thread *thread,
			  const struct fl_row *row, bool start, bool end)
{
	char *detail = detail_of(row);

	fl_table_int(table, row->depth);
	fl_table_bool(table, start && row->inferred);
	fl_table_bool(table, end && row->open);
	fl_table_text(table, fl_row_type_name(row));
	fl_table_text(table, row->type == FL_ROW_CALL ? row->function->module : detail);
	fl_table_id(table, thread->pid);
	fl_table_text(table, thread->comm);
	fl_table_text(table, thread->recording->host);
	fl_table_end_row(table);
	free(detail);
}

static void tabulate_row(struct fl_table *table, const struct fl_timeline_thread *thread,
			 const struct fl_row *row)
{
	fl_table_id(table, thread->tid);
	fl_table_text(table, row->name);
	fl_table_time(table, row->start_ns);
	fl_table_duration(table, duration_of(row));
	end_table_row(table, thread, row, true, true);
}

static void tabulate_edge(struct fl_timeline_visitor *visitor, const struct fl_row_edge *edge)
{
	struct fl_table *table = container_of(visitor, struct writer, visitor)->table;

	fl_table_id(table, edge->thread->tid);
	fl_table_text(table, edge->row->name);
	fl_table_time(table, !edge->begins && edge->row->endless ? FL_UNKNOWN : edge->time_ns);
	fl_table_text(table, edge->begins ? "BEGIN" : "END");
	end_table_row(table, edge->thread, edge->row, edge->begins, !edge->begins);
}

static void write_rows(struct writer *writer, const struct fl_timeline_thread *thread)
{
	if (!writer->table)
		fprintf(writer->out, "%14s  %9s  NAME\n", "START", "DURATION");
	fl_vec_for_each(row, &thread->rows) {
		if (writer->table)
			tabulate_row(writer->table, thread, row);
		else
			print_row(writer, row);
	}
}

void fl_write_timeline(FILE *out, enum fl_table_format format, const struct fl_timeline *timeline,
		       bool events)
{
	struct writer writer = { .visitor.edge = print_edge, .out = out };
	bool several_inputs = false;

	if (format != FL_FORMAT_TEXT) {
		writer.table = fl_table_create(out, format, events ? edge_columns : row_columns,
					       ARRAY_SIZE(row_columns));
		writer.visitor.edge = tabulate_edge;
	}
	fl_vec_for_each(thread, &timeline->threads)
		several_inputs |= (*thread)->recording != timeline->threads.items[0]->recording;
	fl_vec_for_each(thread, &timeline->threads) {
		if (!(*thread)->rows.count)
			continue;
		if (!writer.table && thread != timeline->threads.items)
			end_line(&writer);
		if (!writer.table)
			print_heading(&writer, *thread, several_inputs);
		if (events)
			fl_walk_thread(*thread, &writer.visitor);
		else
			write_rows(&writer, *thread);
	}
	if (writer.table)
		fl_table_finish(writer.table);
	fl_buf_deinit(&writer.line);
}

void fl_add_view_name(struct fl_buf *out, const struct fl_timeline_thread *thread, bool process)
{
	s32 id = process && thread->pid != FL_NO_ID ? thread->pid : thread->tid;

	add_visible(out, thread->comm ?: process ? "process" : "thread");
	if (id == (process ? thread->view_pid : thread->view_tid) || id == FL_NO_ID)
		return;
	fl_buf_printf(out, " (%s %d in ", process ? "pid" : "tid", id);
	add_visible(out, thread->recording->name);
	fl_buf_add_byte(out, ')');
}
