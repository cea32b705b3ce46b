// SPDX-License-Identifier: GPL-2.0
#include "output/table/csv.h"

#include "output/digits.h"
#include "output/value.h"

#define FLUSH_SIZE 32768
#define REMEMBERED_NAMES 1024
/* A name is copied in blocks of this size, which is far quicker than copying it exactly. */
#define BLOCK 32
#define MAX_REMEMBERED_SIZE (3 * BLOCK)
/* What a cell and its comma can take without asking for more. */
#define CELL_ROOM (MAX_REMEMBERED_SIZE + 1)

/* A name that lasts, and so is known by its address, as it was last written. */
struct remembered {
	const char *name;
	size_t size;
	u8 cell[MAX_REMEMBERED_SIZE];
};

/* In @pending, each cell of the row in progress is followed by a comma. */
struct fl_csv {
	FILE *out;
	struct fl_buf pending;
	struct fl_buf joined;
	struct fl_buf visible;
	struct remembered names[REMEMBERED_NAMES];
};

struct fl_csv *fl_csv_create(FILE *out)
{
	struct fl_csv *csv = fl_calloc(1, sizeof(*csv));

	csv->out = out;
	return csv;
}

static void add_text(struct fl_csv *csv, const char *text)
{
	struct fl_buf *line = &csv->pending;
	char first;
	bool quoted;

	csv->visible.size = 0;
	fl_text_visible(&csv->visible, text, strlen(text));
	text = fl_buf_string(&csv->visible);
	first = text[strspn(text, " ")];
	/* Spreadsheets in many locales split at a semicolon. */
	quoted = !*text || strpbrk(text, ",;\"");
	if (quoted)
		fl_buf_add_byte(line, '"');
	/* They would also run these as formulas. */
	if (first && strchr("=+-@", first))
		fl_buf_add_byte(line, '\'');
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
		fl_buf_add(line, text, quote - text);
		fl_buf_add_string(line, "\"\"");
	}
	fl_buf_add_string(line, text);
	if (quoted)
		fl_buf_add_byte(line, '"');
}

/* The values that can be of any length. */
static void add_long_value(struct fl_csv *csv, enum fl_type type, struct fl_value value)
{
	struct fl_buf *joined = &csv->joined;

	joined->size = 0;
	if (type == FL_TYPE_PERCENT) {
		fl_buf_printf(&csv->pending, FL_PERCENT_FORMAT, value.real);
		return;
	}
	if (fl_type_is_text(type)) {
		fl_buf_add_string(joined, value.text);
	} else if (fl_type_is_list(type)) {
		fl_add_value(joined, type, value);
	} else {
		for (int phase = 0; phase < FL_PHASE_COUNT; phase++)
			if (value.reached & BIT(phase))
				fl_buf_printf(joined, "%s%s=%llu", joined->size ? " " : "",
					      fl_phase_name(phase), value.phase_ns[phase]);
	}
	add_text(csv, fl_buf_string(joined));
}

/* NULL if it is not of a type that fits in CELL_ROOM. */
static inline u8 *put_short_value(u8 *at, enum fl_type type, struct fl_value value)
{
	switch (type) {
	case FL_TYPE_BOOL:
		memcpy(at, value.number ? "true\0" : "false", sizeof("true"));
		return at + strlen("false") - !!value.number;
	case FL_TYPE_INTEGER:
	case FL_TYPE_RESULT:
		return fl_put_signed(at, value.integer);
	case FL_TYPE_COUNT:
	case FL_TYPE_SIZE:
	case FL_TYPE_DURATION:
	case FL_TYPE_TIME:
	case FL_TYPE_OFFSET:
		return fl_put_decimal(at, value.number);
	case FL_TYPE_ADDRESS:
		return fl_put_hex(at, value.number);
	default:
		return NULL;
	}
}

void fl_csv_value(struct fl_csv *csv, enum fl_type type, struct fl_value value)
{
	struct fl_buf *line = &csv->pending;

	if (value.known) {
		const u8 *end = put_short_value(fl_buf_reserve(line, CELL_ROOM), type, value);

		if (end)
			line->size = end - line->data;
		else
			add_long_value(csv, type, value);
	}
	fl_buf_add_byte(line, ',');
}

void fl_csv_literal(struct fl_csv *csv, const char *text)
{
	fl_buf_add_string(&csv->pending, text);
	fl_buf_add_byte(&csv->pending, ',');
}

static struct remembered *slot_of(struct fl_csv *csv, const char *name)
{
	return &csv->names[((uintptr_t)name * 0x9e3779b97f4a7c15ULL >> 32) % REMEMBERED_NAMES];
}

/* Write a cell from @at on, and leave room for @more cells after it. */
static FL_NOINLINE u8 *put_slowly(struct fl_csv *csv, const u8 *at, const struct fl_field *field,
				  struct fl_value value, size_t more)
{
	struct fl_buf *line = &csv->pending;
	size_t start = at - line->data;

	line->size = start;
	add_long_value(csv, field->type, value);
	if (fl_type_is_text(field->type) && !(field->flags & FL_FLEETING) &&
	    line->size - start <= MAX_REMEMBERED_SIZE) {
		struct remembered *slot = slot_of(csv, value.text);

		slot->name = value.text;
		slot->size = line->size - start;
		memcpy(slot->cell, line->data + start, slot->size);
	}
	return fl_buf_reserve(line, more * CELL_ROOM);
}

/* NULL unless @name is remembered. */
static inline u8 *put_name(struct fl_csv *csv, u8 *at, const char *name)
{
	const struct remembered *slot = slot_of(csv, name);

	if (slot->name != name)
		return NULL;
	memcpy(at, slot->cell, BLOCK);
	if (slot->size > BLOCK)
		memcpy(at + BLOCK, slot->cell + BLOCK, MAX_REMEMBERED_SIZE - BLOCK);
	return at + slot->size;
}

void fl_csv_fields(struct fl_csv *csv, const struct fl_field *fields, size_t count,
		   struct fl_subject *subject)
{
	u8 *at = fl_buf_reserve(&csv->pending, count * CELL_ROOM);

	for (const struct fl_field *field = fields; field < fields + count; field++) {
		struct fl_value value = field->get(subject);

		if (value.known) {
			u8 *end = fl_type_is_text(field->type) ?
					  put_name(csv, at, value.text) :
					  put_short_value(at, field->type, value);

			at = end ?: put_slowly(csv, at, field, value, count);
		}
		*at++ = ',';
	}
	csv->pending.size = at - csv->pending.data;
}

static void flush(struct fl_csv *csv)
{
	if (csv->pending.size)
		fwrite(csv->pending.data, 1, csv->pending.size, csv->out);
	csv->pending.size = 0;
}

void fl_csv_end_row(struct fl_csv *csv)
{
	if (csv->pending.size)
		csv->pending.data[csv->pending.size - 1] = '\n';
	if (csv->pending.size >= FLUSH_SIZE)
		flush(csv);
}

void fl_csv_finish(struct fl_csv *csv)
{
	flush(csv);
	fl_buf_deinit(&csv->pending);
	fl_buf_deinit(&csv->joined);
	fl_buf_deinit(&csv->visible);
	free(csv);
}
