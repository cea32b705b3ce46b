// SPDX-License-Identifier: GPL-2.0
/* The same bytes as a Go table, a JIT's map, a symbol, and a dump's streams of stacks and names. */
#include "fuzz.h"

#include "dump/user_names.h"
#include "symbols/demangle.h"
#include "symbols/go_table.h"
#include "symbols/jit_map.h"

#define ADDRESSES 256
#define STACKS 256

static void as_go_table(const u8 *data, size_t size)
{
	struct fl_frame_rule rule;
	struct fl_go_table table;
	struct fl_go_place place;

	fl_go_table_init(&table, data, size);
	for (u64 offset = 0; offset < ADDRESSES; offset += 3) {
		if (fl_go_table_place(&table, table.text + offset, &place))
			require(place.start - table.text <= offset &&
				strlen(place.function) < size);
		if (fl_go_table_rule(&table, table.text + offset, &rule))
			require(rule.cfa.offset > 0);
	}
}

static void as_jit_map(const u8 *data, size_t size)
{
	struct fl_jit_map map = {};
	struct fl_code_names names;

	fl_buf_add(&map.text, data, size);
	fl_jit_map_parse(&map);
	for (u64 address = 0; address < ADDRESSES; address++) {
		fl_jit_map_describe(&map, address, &names);
		require(!names.count ||
			(names.offset <= address && !strchr(names.places[0].symbol, '\n')));
	}
	fl_jit_map_deinit(&map);
}

static void as_stacks(struct fl_context *context, const struct fl_buf *stream)
{
	const struct fl_map files = {};
	struct fl_user_stacks first, second;
	struct fl_buf again = {};

	fl_user_stacks_init(&first, context, &files);
	fl_user_stacks_init(&second, context, &files);
	fl_user_stacks_read(&first, stream);
	fl_user_stacks_write(&first, &again);
	fl_user_stacks_read(&second, &again);
	for (u32 id = 0; id < STACKS; id++) {
		const struct fl_user_stack *a = fl_user_stacks_get(&first, id);
		const struct fl_user_stack *b = fl_user_stacks_get(&second, id);

		require(a ? b && a->depth && a->depth == b->depth && a->cut == b->cut : !b);
		for (u32 i = 0; a && i < a->depth; i++)
			require(a->frames[i].address == b->frames[i].address &&
				a->frames[i].offset == b->frames[i].offset);
	}
	fl_buf_deinit(&again);
	fl_user_stacks_deinit(&first);
	fl_user_stacks_deinit(&second);
}

static bool same_names(const struct fl_code_names *a, const struct fl_code_names *b)
{
	if (a->count != b->count || a->offset != b->offset ||
	    a->in_static_runtime != b->in_static_runtime)
		return false;
	for (u32 i = 0; i < a->count; i++) {
		const struct fl_source_place *x = &a->places[i], *y = &b->places[i];

		if (strcmp(x->symbol, y->symbol) != 0 ||
		    (x->source && (strcmp(x->source, y->source) != 0 || x->line != y->line)))
			return false;
	}
	return true;
}

static void as_names(struct fl_context *context, const struct fl_buf *stream)
{
	struct fl_user_names_writer writer = { .context = context };
	struct fl_user_names first = {}, second = {};
	struct fl_code_names a, b;
	struct fl_buf again = {};

	fl_user_names_read(&first, stream);
	fl_user_names_read_symbols(&first, stream);
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < first.places.capacity; i++) {
			const u64 *key = first.places.entries[i].key;
			const struct fl_user_place place = { key[0], key[1] };

			if (!first.places.entries[i].value ||
			    !fl_user_names_find(&first, place, &a))
				continue;
			if (pass)
				require(fl_user_names_find(&second, place, &b) &&
					same_names(&a, &b));
			else
				fl_user_names_add(&writer, place, &a);
		}
		if (!pass) {
			fl_user_names_finish(&writer, &again);
			fl_user_names_read(&second, &again);
		}
	}
	fl_buf_deinit(&again);
	fl_user_names_deinit(&first);
	fl_user_names_deinit(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fl_context context = {};
	struct fl_buf stream = {};

	fl_buf_add(&stream, data, size);
	as_go_table(data, size);
	as_jit_map(data, size);
	as_stacks(&context, &stream);
	as_names(&context, &stream);
	fl_demangle_bare(&context, fl_buf_string(&stream));
	fl_buf_deinit(&stream);
	fl_context_deinit(&context);
	return 0;
}
