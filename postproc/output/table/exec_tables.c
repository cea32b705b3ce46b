// SPDX-License-Identifier: GPL-2.0
#include "output/table/exec_tables.h"

#include <sys/wait.h>

/* Deeper processes are drawn at this depth, or a long chain would make the output quadratic. */
#define MAX_DRAWN_DEPTH 40

void fl_add_main_phases(struct fl_buf *out, const u64 ns[FL_EXEC_PHASE_COUNT], int how_many)
{
	u64 total_ns = 0;
	u32 shown = 0;

	for (int phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++)
		total_ns += ns[phase];
	while (how_many--) {
		int top = -1;

		for (int phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++)
			if (!(shown & BIT(phase)) && ns[phase] > (top < 0 ? 0 : ns[top]))
				top = phase;
		if (top < 0 || ns[top] < total_ns / 100)
			return;
		fl_buf_printf(out, "%s%s %.0f%%", shown ? ", " : "", fl_phase_name(top),
			      fl_percent_of(ns[top], total_ns));
		shown |= BIT(top);
	}
}

/* Those that @reached has. Text has room for only the longest. */
static void phases_cell(struct fl_rows *rows, const u64 ns[FL_EXEC_PHASE_COUNT], u32 reached)
{
	const char *names[FL_EXEC_PHASE_COUNT];
	u64 times[FL_EXEC_PHASE_COUNT];
	size_t count = 0;

	if (rows->text) {
		struct fl_buf text = {};

		fl_add_main_phases(&text, ns, 2);
		fl_table_text(rows->table, fl_buf_string(&text));
		fl_buf_deinit(&text);
		return;
	}
	for (int phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++) {
		if (reached & BIT(phase)) {
			names[count] = fl_phase_name(phase);
			times[count++] = ns[phase];
		}
	}
	fl_table_durations(rows->table, names, times, count);
}

static void total_cells(struct fl_table *table, const struct fl_fault_total *total)
{
	fl_table_count(table, total->count);
	fl_table_duration(table, total->total_ns);
}

/* "./build.sh (/bin/sh)". */
static void add_program(struct fl_buf *out, const char *path, const char *interpreter)
{
	fl_buf_add_string(out, path ?: "[unknown]");
	if (interpreter)
		fl_buf_printf(out, " (%s)", interpreter);
}

static void program_cell(struct fl_table *table, const char *path, const char *interpreter)
{
	struct fl_buf program = {};

	add_program(&program, path, interpreter);
	fl_table_text(table, fl_buf_string(&program));
	fl_buf_deinit(&program);
}

void fl_exec_rows_begin(struct fl_rows *rows, const struct fl_destination *to)
{
	static const struct fl_column columns[] = {
		{ "path", NULL, 0 },
		{ "interpreter", NULL, 0 },
		{ "result", NULL, 0 },
		{ NULL, "RESULT", 0 },
		{ "old_tid", NULL, 0 },
		{ "faults_inside", "INSIDE", FL_COLUMN_OPTIONAL },
		{ "faults_inside_ns", NULL, 0 },
		{ "faults_after", "AFTER", FL_COLUMN_OPTIONAL },
		{ "faults_after_ns", "AFTER TIME", FL_COLUMN_OPTIONAL },
		{ "phases", "MAIN PHASES", FL_COLUMN_OPTIONAL },
		{ NULL, "PATH", FL_COLUMN_SHRINK },
		{},
	};

	fl_rows_begin_list(rows, to, columns);
}

void fl_exec_row(struct fl_rows *rows, const struct fl_operation *exec)
{
	const struct fl_op_event *event = exec->event;
	struct fl_table *table = rows->table;
	u64 ns[FL_EXEC_PHASE_COUNT];
	u32 reached = fl_exec_phase_totals(event, ns);

	fl_rows_list_cells(rows, &exec->origin, &event->time);
	fl_table_text(table, event->exec.path);
	fl_table_text(table, event->exec.interpreter);
	if (event->time.open)
		fl_table_null(table);
	else
		fl_table_int(table, event->result);
	fl_table_text(table, fl_format_result(event->result, event->time.open).text);
	fl_table_id(table, event->exec.old_tid);
	total_cells(table, &exec->faults_inside);
	total_cells(table, &exec->faults_after);
	phases_cell(rows, ns, reached);
	program_cell(table, event->exec.path, event->exec.interpreter);
	fl_rows_end_row(rows);
}

void fl_write_slowest_execs(const struct fl_destination *to, const struct fl_slowest *slowest)
{
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, fl_rank_column);
	fl_exec_rows_begin(&rows, to);
	for (size_t i = 0; i < fl_slowest_count(slowest); i++) {
		fl_table_int(rows.table, i + 1);
		fl_exec_row(&rows, fl_slowest_at(slowest, i));
	}
	fl_rows_finish(&rows);
}

static void group_cells(struct fl_rows *rows, const struct fl_group *group)
{
	const struct fl_exec_group *execs = fl_exec_group_of(group);
	u32 reached = 0;

	for (int phase = 0; phase < FL_EXEC_PHASE_COUNT; phase++)
		reached |= execs->phase_ns[phase] ? BIT(phase) : 0;
	fl_table_count(rows->table, execs->failed);
	total_cells(rows->table, &execs->faults_inside);
	total_cells(rows->table, &execs->faults_after);
	phases_cell(rows, execs->phase_ns, reached);
	fl_table_text(rows->table, execs->interpreter);
}

static void path_cell(struct fl_rows *rows, const struct fl_group *group)
{
	program_cell(rows->table, group->name, fl_exec_group_of(group)->interpreter);
}

const struct fl_group_layout *fl_exec_layout(enum fl_exec_key key)
{
	static const struct fl_column columns[] = {
		{ "failed", "FAILED", 0 },
		{ "faults_inside", NULL, 0 },
		{ "faults_inside_ns", NULL, 0 },
		{ "faults_after", "AFTER", FL_COLUMN_OPTIONAL },
		{ "faults_after_ns", "AFTER TIME", FL_COLUMN_OPTIONAL },
		{ "phases", "MAIN PHASES", FL_COLUMN_OPTIONAL },
		{ "interpreter", NULL, 0 },
		{},
	};
	static const struct fl_group_layout layouts[] = {
		[FL_EXECS_BY_PATH] = { "path", "PATH", columns, group_cells, path_cell },
		[FL_EXECS_BY_HOST] = { "host", "HOST", columns, group_cells, NULL },
	};

	return &layouts[key];
}

static void fate_cells(struct fl_table *table, const struct fl_tree_node *node)
{
	bool ended = node->end_ns != FL_UNKNOWN;
	const char *signal = WIFSIGNALED(node->status) ? sigabbrev_np(WTERMSIG(node->status)) :
							 NULL;
	char fate[32];

	fl_table_time(table, node->start_ns);
	fl_table_time(table, node->end_ns);
	fl_table_duration(table, ended && node->start_ns <= node->end_ns ?
					 node->end_ns - node->start_ns :
					 FL_UNKNOWN);
	fl_table_id(table, ended && WIFEXITED(node->status) ? WEXITSTATUS(node->status) : FL_NO_ID);
	fl_table_id(table, ended && WIFSIGNALED(node->status) ? WTERMSIG(node->status) : FL_NO_ID);
	if (signal)
		snprintf(fate, sizeof(fate), "SIG%s", signal);
	else if (WIFSIGNALED(node->status))
		snprintf(fate, sizeof(fate), "SIG%d", WTERMSIG(node->status));
	else
		snprintf(fate, sizeof(fate), "%d", WEXITSTATUS(node->status));
	fl_table_text(table, ended ? fate : NULL);
}

static void cost_cells(struct fl_table *table, const struct fl_process_cost *cost)
{
	total_cells(table, &cost->faults);
	fl_table_count(table, cost->execs);
	fl_table_duration(table, cost->exec_ns);
}

static void add_branches(struct fl_buf *out, const struct fl_tree_node *node)
{
	const char *parts[MAX_DRAWN_DEPTH];
	u32 depth = 0;

	for (; node->parent && depth < MAX_DRAWN_DEPTH; depth++, node = node->parent) {
		if (node->next_sibling)
			parts[depth] = depth ? "| " : "|-";
		else
			parts[depth] = depth ? "  " : "`-";
	}
	while (depth--)
		fl_buf_add_string(out, parts[depth]);
}

static void node_row(struct fl_rows *rows, const struct fl_tree_node *node, struct fl_buf *name)
{
	const struct fl_tree_exec *exec = node->last_success;
	struct fl_table *table = rows->table;

	fl_table_text(table, node->recording->host);
	fl_table_text(table, node->recording->name);
	fl_table_id(table, node->pid);
	fl_table_id(table, node->parent ? node->parent->pid : node->ppid);
	fl_table_int(table, node->depth);
	fl_table_text(table, node->comm);
	fl_table_text(table, exec ? exec->path : NULL);
	fl_table_text(table, exec ? exec->interpreter : NULL);
	fl_table_text(table, node->exe);
	fate_cells(table, node);
	cost_cells(table, &node->own);
	cost_cells(table, &node->total);
	name->size = 0;
	add_branches(name, node);
	add_program(name, exec ? exec->path : node->comm, exec ? exec->interpreter : NULL);
	fl_table_text(table, fl_buf_string(name));
	fl_rows_end_row(rows);
}

void fl_write_process_tree(const struct fl_destination *to, const struct fl_process_tree *tree)
{
	const struct fl_column columns[] = {
		{ "host", to->show_hosts ? "HOST" : NULL, 0 },
		{ "input", NULL, 0 },
		{ "pid", "PID", 0 },
		{ "ppid", NULL, 0 },
		{ "depth", NULL, 0 },
		{ "comm", NULL, 0 },
		{ "path", NULL, 0 },
		{ "interpreter", NULL, 0 },
		{ "exe", NULL, 0 },
		{ "start_ns", "START", FL_COLUMN_OPTIONAL },
		{ "end_ns", NULL, 0 },
		{ "duration_ns", "LIVED", FL_COLUMN_OPTIONAL },
		{ "exit_code", NULL, 0 },
		{ "signal", NULL, 0 },
		{ NULL, "EXIT", FL_COLUMN_OPTIONAL },
		{ "faults", "FAULTS", 0 },
		{ "fault_ns", "TIME", 0 },
		{ "execs", NULL, 0 },
		{ "exec_ns", "EXEC", 0 },
		{ "total_faults", "ALL FAULTS", 0 },
		{ "total_fault_ns", "ALL TIME", 0 },
		{ "total_execs", NULL, 0 },
		{ "total_exec_ns", "ALL EXEC", FL_COLUMN_OPTIONAL },
		{ NULL, "PROCESS", FL_COLUMN_SHRINK },
		{},
	};
	struct fl_rows rows = {};
	struct fl_buf name = {};

	fl_rows_add_columns(&rows, columns);
	fl_rows_begin(&rows, to);
	fl_vec_for_each(node, &tree->nodes)
		node_row(&rows, *node, &name);
	fl_rows_finish(&rows);
	fl_buf_deinit(&name);
}
