// SPDX-License-Identifier: GPL-2.0
#include "dump/user_names.h"

#include "dump/user_columns.h"

/* docs/dump-format.md describes them. */
enum column { STRINGS, PLACES, FORMS, STRING_NUMBERS, LINES, COLUMN_COUNT };
_Static_assert(COLUMN_COUNT == FL_NAME_COLUMNS, "the header has room for each column");

/* A form is the number of functions at a place, shifted left past these. */
#define FORM_SAME_FUNCTION BIT(0)
#define FORM_STATIC_RUNTIME BIT(1)
#define FORM_FLAG_BITS 2

/* A small stream could otherwise ask for gigabytes. */
#define MAX_STORED (1U << 24)

struct entry {
	u32 count;
	bool in_static_runtime;
	u64 offset;
	struct fl_source_place places[];
};

/* 0 is none, 1 the next new string, and any other number that of an earlier string plus 1. */
static void add_string(struct fl_user_names_writer *writer, const char *text)
{
	uintptr_t key = text ? (uintptr_t)fl_intern(writer->context, text) : 0;
	uintptr_t number = (uintptr_t)fl_map_get(&writer->numbers, key, 0);

	fl_buf_add_varint(&writer->columns[STRING_NUMBERS], text ? number + 1 : 0);
	if (!text || number)
		return;
	fl_buf_add(&writer->columns[STRINGS], text, strlen(text) + 1);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it holds numbers. */
	fl_map_put(&writer->numbers, key, 0, (void *)(writer->numbers.count + 1));
}

void fl_user_names_add(struct fl_user_names_writer *writer, struct fl_user_place place,
		       const struct fl_code_names *names)
{
	struct fl_buf *columns = writer->columns;
	u64 start = place.offset - names->offset;
	bool same_function = start == writer->previous_start;

	if (place.origin != writer->previous.origin)
		writer->previous.offset = 0;
	fl_buf_add_varint(&columns[FORMS], names->count << FORM_FLAG_BITS |
						   same_function * FORM_SAME_FUNCTION |
						   names->in_static_runtime * FORM_STATIC_RUNTIME);
	fl_buf_add_varint(&columns[FORMS], place.origin - writer->previous.origin);
	fl_buf_add_varint(&columns[PLACES], place.offset - writer->previous.offset);
	if (!same_function)
		fl_buf_add_varint(&columns[PLACES], names->offset);
	for (u32 i = 0; i < names->count; i++) {
		const struct fl_source_place *function = &names->places[i];

		add_string(writer, function->symbol);
		add_string(writer, function->source);
		if (!function->source)
			continue;
		fl_buf_add_varint(&columns[LINES],
				  fl_zigzag((s64)function->line - writer->previous_line));
		writer->previous_line = function->line;
	}
	writer->previous = place;
	writer->previous_start = start;
}

void fl_user_names_finish(struct fl_user_names_writer *writer, struct fl_buf *stream)
{
	fl_add_columns(stream, writer->columns, COLUMN_COUNT);
	fl_map_deinit(&writer->numbers);
}

struct reader {
	struct fl_cursor columns[COLUMN_COUNT];
	FL_VEC(const char *) strings;
	struct fl_user_place place;
	u64 start;
	u32 line;
};

static bool read_string(struct reader *reader, const char **text)
{
	u64 number;

	if (!fl_cursor_varint(&reader->columns[STRING_NUMBERS], &number) ||
	    number > reader->strings.count + 1)
		return false;
	if (number == 1)
		*fl_vec_push(&reader->strings) = *text =
			fl_cursor_string(&reader->columns[STRINGS]);
	else
		*text = number ? reader->strings.items[number - 2] : NULL;
	return *text || !number;
}

static bool read_function(struct reader *reader, struct fl_source_place *function)
{
	u64 change = 0;

	if (!read_string(reader, &function->symbol) || !function->symbol ||
	    !read_string(reader, &function->source) ||
	    (function->source && !fl_cursor_varint(&reader->columns[LINES], &change)))
		return false;
	reader->line += (u32)fl_unzigzag(change);
	function->line = function->source ? reader->line : 0;
	return true;
}

static bool read_place(struct reader *reader, struct fl_code_names *names)
{
	u64 form, origin, offset;

	if (!fl_cursor_varint(&reader->columns[FORMS], &form) ||
	    form >> FORM_FLAG_BITS > FL_MAX_INLINED ||
	    !fl_cursor_varint(&reader->columns[FORMS], &origin) ||
	    !fl_cursor_varint(&reader->columns[PLACES], &offset))
		return false;
	reader->place.origin += origin;
	reader->place.offset = offset + (origin ? 0 : reader->place.offset);
	names->offset = reader->place.offset - reader->start;
	if (!(form & FORM_SAME_FUNCTION) &&
	    !fl_cursor_varint(&reader->columns[PLACES], &names->offset))
		return false;
	reader->start = reader->place.offset - names->offset;
	names->count = form >> FORM_FLAG_BITS;
	names->in_static_runtime = form & FORM_STATIC_RUNTIME;
	for (u32 i = 0; i < names->count; i++)
		if (!read_function(reader, &names->places[i]))
			return false;
	return true;
}

static void store(struct fl_user_names *table, struct fl_user_place place,
		  const struct fl_code_names *names)
{
	size_t size = names->count * sizeof(*names->places);
	struct entry *entry;

	if (fl_map_get(&table->places, place.origin, place.offset))
		return;
	entry = fl_arena_alloc(&table->storage, sizeof(*entry) + size);
	entry->count = names->count;
	entry->in_static_runtime = names->in_static_runtime;
	entry->offset = names->offset;
	memcpy(entry->places, names->places, size);
	fl_map_put(&table->places, place.origin, place.offset, entry);
}

/* The table's strings point into the copy. */
static struct fl_cursor keep(struct fl_user_names *table, const struct fl_buf *stream)
{
	const void *copy = stream->size ?
				   fl_arena_copy(&table->storage, stream->data, stream->size) :
				   NULL;

	return fl_cursor_over(copy, stream->size, NULL, 0);
}

void fl_user_names_read(struct fl_user_names *table, const struct fl_buf *stream)
{
	struct reader reader = {};
	struct fl_code_names names;

	if (!fl_split_columns(keep(table, stream), reader.columns, COLUMN_COUNT))
		return;
	for (u64 stored = 0; stored < MAX_STORED && read_place(&reader, &names);
	     stored += names.count ?: 1)
		store(table, reader.place, &names);
	fl_vec_deinit(&reader.strings);
}

void fl_user_names_read_symbols(struct fl_user_names *table, const struct fl_buf *stream)
{
	struct fl_cursor cur = keep(table, stream);
	struct fl_code_names names = {};
	u64 id, offset, line;

	while (fl_cursor_varint(&cur, &id) && fl_cursor_varint(&cur, &offset) &&
	       fl_cursor_varint(&cur, &names.offset) && fl_cursor_varint(&cur, &line)) {
		const char *name = fl_cursor_string(&cur);
		const char *source = fl_cursor_string(&cur);

		if (!name || !source)
			break;
		names.count = *name != '\0';
		names.places[0] = (struct fl_source_place){ name, *source ? source : NULL, line };
		store(table, (struct fl_user_place){ id, offset }, &names);
	}
}

bool fl_user_names_find(const struct fl_user_names *table, struct fl_user_place place,
			struct fl_code_names *names)
{
	const struct entry *entry = fl_map_get(&table->places, place.origin, place.offset);

	if (!entry)
		return false;
	names->count = entry->count;
	names->in_static_runtime = entry->in_static_runtime;
	names->offset = entry->offset;
	memcpy(names->places, entry->places, entry->count * sizeof(*entry->places));
	return true;
}

void fl_user_names_deinit(struct fl_user_names *table)
{
	fl_map_deinit(&table->places);
	fl_arena_deinit(&table->storage);
}
