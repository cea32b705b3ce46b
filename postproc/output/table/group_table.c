// SPDX-License-Identifier: GPL-2.0
#include "output/table/group_table.h"

#include "analysis/fields/totals.h"

/*
 * CSV and JSON have the keys' leads, the host, the figures, the keys' details and then the other
 * totals. Text has the host, all totals, and last what the keys show.
 */
struct group_table {
	struct fl_rows rows;
	const struct fl_groups *groups;
	const struct fl_key_positions *before; /* the keys' columns before the totals, or NULL */
	const struct fl_key_positions *after;
	size_t totals_first; /* how many of @rows.fields come before @after */
	bool has_host;
	char heading[64];
};

static const struct fl_field *field_at(const struct group_table *table, size_t position)
{
	return table->groups->fields.items[position].field;
}

static bool is_keyed_by_host(const struct group_table *table)
{
	fl_vec_for_each(each, &table->groups->fields)
		if (!strcmp(each->field->key, "host"))
			return true;
	return false;
}

/* A key's own field is always there, and what only adds to it gives way on a narrow terminal. */
static void add_key_columns(struct group_table *table, const struct fl_key_positions *positions)
{
	fl_vec_for_each(at, positions) {
		const struct fl_field *field = field_at(table, *at);
		u32 flags = fl_column_flags_of(field) & ~(FL_COLUMN_OPTIONAL | FL_COLUMN_MINOR);

		if (!table->groups->fields.items[*at].pick)
			flags &= ~FL_COLUMN_SPARSE;
		*fl_vec_push(&table->rows.columns) = (struct fl_column){ field->key, field->heading,
									 flags };
	}
}

/* "FILE (4 of 22)", in the last column that is always there. */
static void count_in_heading(struct group_table *table, u64 limit)
{
	struct fl_column *column = &table->rows.columns.items[table->rows.columns.count - 1];

	while (column->flags & FL_COLUMN_SPARSE)
		column--;
	snprintf(table->heading, sizeof(table->heading), "%s (%llu of %s)", column->heading, limit,
		 fl_format_count(table->groups->all.count).text);
	column->heading = table->heading;
}

static void begin(struct group_table *table, const struct fl_destination *to)
{
	const struct fl_groups *groups = table->groups;
	const struct fl_field *const *totals = groups->entity->totals;
	bool text = fl_is_for_people(to);
	struct fl_rows *rows = &table->rows;

	table->before = text ? NULL : &groups->leads;
	table->after = text ? &groups->shown : &groups->details;
	table->has_host = !is_keyed_by_host(table) && (!text || to->show_hosts);
	if (table->before)
		add_key_columns(table, table->before);
	if (table->has_host)
		*fl_vec_push(&rows->columns) = (struct fl_column){ "host", "HOST" };
	fl_rows_add_fields(rows, to, text ? totals : (const struct fl_field *[]){ *totals, NULL });
	table->totals_first = rows->fields.count;
	add_key_columns(table, table->after);
	if (!text)
		fl_rows_add_fields(rows, to, totals + 1);
	else if (to->limit && groups->all.count > to->limit)
		count_in_heading(table, to->limit);
	fl_rows_begin(rows, to);
}

static void key_cells(struct group_table *table, const struct fl_key_positions *positions,
		      const struct fl_group *group)
{
	fl_vec_for_each(at, positions)
		fl_table_value(table->rows.table, field_at(table, *at)->type, group->values[*at]);
}

/* In text, a stack has a line for each frame. Returns whether any goes on after @line. */
static bool shown_cells(struct group_table *table, const struct fl_group *group, u32 line)
{
	bool more = false;

	fl_vec_for_each(at, table->after) {
		enum fl_type type = field_at(table, *at)->type;
		struct fl_value value = group->values[*at];

		if (type == FL_TYPE_STACK && value.known) {
			fl_table_text(table->rows.table,
				      line < value.count ? value.names[line] : "");
			more |= line + 1 < value.count;
		} else if (line) {
			fl_table_text(table->rows.table, "");
		} else {
			fl_table_value(table->rows.table, type, value);
		}
	}
	return more;
}

static void add_group(struct group_table *table, const struct fl_group *group, u64 whole_ns)
{
	struct fl_figures totals = fl_figures_of(group, whole_ns);
	struct fl_rows *rows = &table->rows;

	fl_subject_set_item(&rows->subject, NULL, &totals);
	if (table->before)
		key_cells(table, table->before, group);
	if (table->has_host)
		fl_table_text(rows->table, group->host);
	fl_table_fields(rows->table, rows->fields.items, table->totals_first, &rows->subject);
	if (rows->text) {
		for (u32 line = 0; shown_cells(table, group, line); line++) {
			fl_table_end_row(rows->table);
			for (size_t i = 0; i < table->has_host + table->totals_first; i++)
				fl_table_text(rows->table, "");
		}
	} else {
		key_cells(table, table->after, group);
		fl_table_fields(rows->table, rows->fields.items + table->totals_first,
				rows->fields.count - table->totals_first, &rows->subject);
	}
	fl_rows_end_row(rows);
}

void fl_write_groups(const struct fl_destination *to, const struct fl_groups *groups)
{
	struct group_table table = { .groups = groups };
	u64 whole_ns = fl_groups_total_ns(groups);

	begin(&table, to);
	for (size_t i = 0; i < groups->all.count && (!to->limit || i < to->limit); i++)
		add_group(&table, groups->all.items[i], whole_ns);
	fl_rows_finish(&table.rows);
}

void fl_json_totals(struct fl_json *json, const struct fl_field *const *tables,
		    const struct fl_group *group)
{
	struct fl_figures totals = fl_figures_of(group, 0);
	struct fl_subject subject = { .item = &totals };

	fl_for_each_field(field, tables) {
		if (!(field->flags & FL_FOR_PEOPLE) && strcmp(field->key, "percent") != 0)
			fl_json_value(json, field->key, field->type, field->get(&subject));
	}
	fl_subject_deinit(&subject);
}
