// SPDX-License-Identifier: GPL-2.0
#include "output/table/fault_tables.h"

#include "analysis/latency/labels.h"

static const struct fl_column fault_columns[] = {
	{ "kind", "KIND", 0 },
	{ "mode", NULL, 0 },
	{ "access", NULL, 0 },
	{ "address", "ADDRESS", FL_COLUMN_OPTIONAL },
	{ "region", NULL, 0 },
	{ "file", NULL, 0 },
	{ NULL, "FILE", FL_COLUMN_SHRINK },
	{ "offset", "OFFSET", FL_COLUMN_OPTIONAL },
	{ "deleted", NULL, 0 },
	{ "retries", NULL, 0 },
	{ "in_exec", NULL, 0 },
	{ "startup", NULL, 0 },
	{ "exe", NULL, 0 },
	{ "ip", NULL, 0 },
	{ "symbol", "SYMBOL", FL_COLUMN_SHRINK | FL_COLUMN_OPTIONAL },
	{ "function", NULL, 0 },
	{ "module", NULL, 0 },
	{ "source", NULL, 0 },
	{ "line", NULL, 0 },
	{},
};

static void site_cells(struct fl_table *table, const struct fl_site *site)
{
	fl_table_text(table, site->function);
	fl_table_text(table, site->module);
	fl_table_text(table, site->source);
	fl_table_count(table, site->source ? site->line : FL_UNKNOWN);
}

void fl_fault_rows_begin(struct fl_rows *rows, const struct fl_destination *to)
{
	fl_rows_begin_list(rows, to, fault_columns);
}

void fl_fault_row(struct fl_rows *rows, const struct fl_operation *fault,
		  const struct fl_site *site)
{
	const struct fl_op_event *event = fault->event;
	const struct fl_file *exe = fault->origin.task->exe;
	struct fl_table *table = rows->table;

	fl_rows_list_cells(rows, &fault->origin, &event->time);
	fl_table_text(table, fl_kind_name(event->fault.kind));
	fl_table_text(table, fl_mode_name(event->fault.mode));
	fl_table_text(table, fl_access_name(event->fault.access));
	fl_table_address(table, event->fault.address);
	fl_table_text(table, event->fault.region ? fl_region_name(event->fault.region) : NULL);
	fl_table_text(table, event->fault.file ? event->fault.file->path : NULL);
	fl_table_text(table, fl_place_label(event));
	fl_table_offset(table, event->fault.offset);
	if (event->fault.file)
		fl_table_bool(table, event->fault.file->deleted);
	else
		fl_table_null(table);
	fl_table_count(table, event->fault.retries);
	fl_table_bool(table, event->inside & FL_IN_EXEC);
	fl_table_bool(table, fault->startup);
	fl_table_text(table, exe ? exe->path : NULL);
	fl_table_address(table, event->fault.ip.address);
	fl_table_text(table, site->symbol);
	site_cells(table, site);
	fl_rows_end_row(rows);
}

void fl_write_slowest_faults(const struct fl_destination *to, const struct fl_slowest *slowest)
{
	struct fl_sites sites = {};
	struct fl_rows rows = {};

	fl_rows_add_columns(&rows, fl_rank_column);
	fl_fault_rows_begin(&rows, to);
	for (size_t i = 0; i < fl_slowest_count(slowest); i++) {
		const struct fl_operation *fault = fl_slowest_at(slowest, i);

		fl_table_int(rows.table, i + 1);
		fl_fault_row(&rows, fault, fl_sites_get(&sites, fault));
	}
	fl_rows_finish(&rows);
	fl_sites_deinit(&sites);
}

static void id_cell(struct fl_rows *rows, const struct fl_group *group)
{
	fl_table_id(rows->table, container_of(group, struct fl_fault_group, group)->id);
}

static void ip_cells(struct fl_rows *rows, const struct fl_group *group)
{
	const struct fl_fault_group *of_ip = container_of(group, struct fl_fault_group, group);
	const struct fl_site *site = of_ip->site;
	char *line = site->source ? fl_asprintf("%s:%u", basename(site->source), site->line) : NULL;

	fl_table_address(rows->table, of_ip->ip);
	site_cells(rows->table, site);
	fl_table_text(rows->table, site->module ? basename(site->module) : NULL);
	fl_table_text(rows->table, line);
	free(line);
}

const struct fl_group_layout *fl_fault_layout(enum fl_fault_key key)
{
	static const struct fl_column pid[] = { { "pid", "PID", 0 }, {} };
	static const struct fl_column cpu[] = { { "cpu", "CPU", 0 }, {} };
	static const struct fl_column ip[] = {
		{ "ip", NULL, 0 },
		{ "function", NULL, 0 },
		{ "module", NULL, 0 },
		{ "source", NULL, 0 },
		{ "line", NULL, 0 },
		{ NULL, "MODULE", FL_COLUMN_MINOR },
		{ NULL, "SOURCE", FL_COLUMN_OPTIONAL },
		{},
	};
	static const struct fl_group_layout layouts[] = {
		[FL_BY_KIND] = { .name_key = "kind", .name_heading = "KIND" },
		[FL_BY_FILE] = { .name_key = "file", .name_heading = "FILE" },
		[FL_BY_EXE] = { .name_key = "exe", .name_heading = "PROGRAM" },
		[FL_BY_COMM] = { .name_key = "comm", .name_heading = "COMM" },
		[FL_BY_PID] = { "comm", "COMM", pid, id_cell, NULL },
		[FL_BY_IP] = { "symbol", "SYMBOL", ip, ip_cells, NULL },
		[FL_BY_CPU] = { NULL, NULL, cpu, id_cell, NULL },
		[FL_BY_HOST] = { .name_key = "host", .name_heading = "HOST" },
	};

	return &layouts[key];
}
