// SPDX-License-Identifier: GPL-2.0
#include "format/pack.h"

#include "format/pack_state.h"

/* The low byte of a time is noise; apart from it, the rest compresses. */
static void add_split(struct fl_buf low_then_high[2], u64 value)
{
	fl_buf_add_byte(&low_then_high[0], value);
	fl_buf_add_varint(&low_then_high[1], value >> 8);
}

static bool pack_brief(struct fl_buf *columns, struct fl_pack_state *state, struct fl_cursor *cur)
{
	struct fl_rec_brief brief;
	u32 place, duration;

	if (!fl_cursor_read(cur, &brief))
		return false;
	place = FL_BRIEF_PLACE(brief.word);
	duration = brief.word >> FL_BRIEF_DURATION_SHIFT;
	fl_buf_add_byte(&columns[FL_COLUMN_TAGS], brief.word);
	fl_buf_add_byte(&columns[FL_COLUMN_TAGS], place);
	add_split(&columns[FL_COLUMN_DURATIONS_LOW], duration);
	add_split(&columns[FL_COLUMN_GAPS_LOW], (u32)(brief.end - duration - state->end));
	fl_buf_add_varint(&columns[FL_COLUMN_SITES],
			  fl_zigzag((s32)(brief.address - state->addresses[place])));
	/* An instruction fetch faults at its own address. */
	fl_buf_add_varint(&columns[FL_COLUMN_SITES],
			  (u32)(brief.ip - (brief.word & FL_FAULT_FETCH ?
						    brief.address :
						    state->code_bases[FL_BRIEF_CODE(brief.word)])));
	state->end = brief.end;
	state->addresses[place] = brief.address;
	return true;
}

static bool pack_record(struct fl_buf *columns, struct fl_pack_state *state, struct fl_cursor *cur)
{
	u8 type = *cur->next;
	struct fl_buf *column = &columns[fl_column_of(type)];
	size_t coded = fl_coded_size(type);
	struct fl_rec_head head;
	const void *rest;
	u64 words[3];

	if (!fl_cursor_copy(cur, words, coded))
		return false;
	memcpy(&head, words, sizeof(head));
	rest = head.size < coded ? NULL : fl_cursor_take(cur, head.size - coded);
	if (!rest)
		return false;
	fl_buf_add_byte(&columns[FL_COLUMN_TAGS], type);
	fl_buf_add(column, (u8 *)words + 1, sizeof(u64) - 1);
	fl_buf_add(column, rest, head.size - coded);

	if (fl_is_mapping(type)) {
		fl_buf_add_varint(&columns[FL_COLUMN_BASES],
				  fl_zigzag((s64)(words[1] - state->base)));
		fl_pack_note_mapping(state, type, words[1]);
	} else if (fl_time_words(type)) {
		fl_buf_add_varint(&columns[FL_COLUMN_TIMES],
				  fl_zigzag((s64)(words[1] - state->time)));
		if (fl_time_words(type) == 2)
			fl_buf_add_varint(&columns[FL_COLUMN_TIMES], words[1] - words[2]);
		fl_pack_note_time(state, words[1]);
	}
	return true;
}

static bool pack_page(struct fl_buf *columns, struct fl_pack_state *state, struct fl_cursor *cur)
{
	struct fl_cursor records;
	struct fl_page page;

	if (!fl_cursor_read(cur, &page) || page.size < sizeof(page) ||
	    !fl_cursor_split(cur, page.size - sizeof(page), &records))
		return false;
	fl_buf_add(&columns[FL_COLUMN_PAGES], &page, sizeof(page));
	fl_pack_note_time(state, page.first_time);
	while (fl_cursor_left(&records)) {
		if (*records.next & FL_REC_BRIEF ? !pack_brief(columns, state, &records) :
						   !pack_record(columns, state, &records))
			return false;
	}
	return true;
}

bool fl_pack(struct fl_packed *packed, const void *pages, size_t size)
{
	struct fl_cursor cur = fl_cursor_over(pages, size, NULL, 0);
	struct fl_pack_state state = {};

	packed->index.size = 0;
	for (int i = 0; i < FL_COLUMN_COUNT; i++)
		packed->columns[i].size = 0;
	while (fl_cursor_left(&cur))
		if (!pack_page(packed->columns, &state, &cur))
			return false;
	for (int i = 0; i < FL_COLUMN_COUNT; i++)
		fl_buf_add_varint(&packed->index, packed->columns[i].size);
	return true;
}

void fl_packed_deinit(struct fl_packed *packed)
{
	fl_buf_deinit(&packed->index);
	for (int i = 0; i < FL_COLUMN_COUNT; i++)
		fl_buf_deinit(&packed->columns[i]);
}
