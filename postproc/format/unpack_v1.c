// SPDX-License-Identifier: GPL-2.0
#include <faultline/dump.h>

#include "format/pack.h"
#include "format/pack_state.h"

static inline bool read_split(struct fl_cursor low_then_high[2], u64 *value)
{
	u8 low;

	if (!fl_cursor_read(&low_then_high[0], &low) || !fl_cursor_varint(&low_then_high[1], value))
		return false;
	*value = *value << 8 | low;
	return true;
}

/* Both give the size of the record that they put in @room, or 0. */

static size_t unpack_brief(struct fl_cursor *columns, struct fl_pack_state *state, u8 tag, u8 *room,
			   size_t room_size)
{
	u64 duration, gap, address, ip;
	struct fl_rec_brief brief;
	u8 place;

	if (room_size < sizeof(brief) || !fl_cursor_read(&columns[FL_COLUMN_TAGS], &place) ||
	    place >= FL_PLACES || !read_split(&columns[FL_COLUMN_DURATIONS_LOW], &duration) ||
	    !read_split(&columns[FL_COLUMN_GAPS_LOW], &gap) ||
	    !fl_cursor_varint(&columns[FL_COLUMN_SITES], &address) ||
	    !fl_cursor_varint(&columns[FL_COLUMN_SITES], &ip))
		return 0;
	brief.word = tag | place << FL_BRIEF_PLACE_SHIFT | duration << FL_BRIEF_DURATION_SHIFT;
	brief.end = state->end += gap + duration;
	brief.address = state->addresses[place] += fl_unzigzag(address);
	brief.ip = ip +
		   (tag & FL_FAULT_FETCH ? brief.address : state->code_bases[FL_BRIEF_CODE(tag)]);
	memcpy(room, &brief, sizeof(brief));
	return sizeof(brief);
}

static size_t unpack_record(struct fl_cursor *columns, struct fl_pack_state *state, u8 type,
			    u8 *room, size_t room_size)
{
	struct fl_cursor *column = &columns[fl_column_of(type)];
	size_t coded = fl_coded_size(type);
	u64 words[3] = { type };
	struct fl_rec_head head;

	if (!fl_cursor_copy(column, (u8 *)words + 1, sizeof(u64) - 1))
		return 0;
	memcpy(&head, words, sizeof(head));
	if (head.size < coded || head.size > room_size ||
	    !fl_cursor_copy(column, room + coded, head.size - coded))
		return 0;

	if (fl_is_mapping(type)) {
		if (!fl_cursor_varint(&columns[FL_COLUMN_BASES], &words[1]))
			return 0;
		words[1] = state->base + fl_unzigzag(words[1]);
		fl_pack_note_mapping(state, type, words[1]);
	} else if (fl_time_words(type)) {
		for (int i = 1; i <= fl_time_words(type); i++)
			if (!fl_cursor_varint(&columns[FL_COLUMN_TIMES], &words[i]))
				return 0;
		words[1] = state->time + fl_unzigzag(words[1]);
		words[2] = words[1] - words[2];
		fl_pack_note_time(state, words[1]);
	}
	memcpy(room, words, coded);
	return head.size;
}

static bool unpack_page(struct fl_cursor *columns, struct fl_pack_state *state,
			struct fl_buf *pages)
{
	struct fl_page page;
	size_t size;
	u8 *room;

	if (!fl_cursor_read(&columns[FL_COLUMN_PAGES], &page) || page.size < sizeof(page) ||
	    pages->size + page.size > FL_MAX_CHUNK_SIZE)
		return false;
	room = fl_buf_reserve(pages, page.size);
	memcpy(room, &page, sizeof(page));
	fl_pack_note_time(state, page.first_time);
	for (size_t done = sizeof(page); done < page.size; done += size) {
		u8 tag;

		if (!fl_cursor_read(&columns[FL_COLUMN_TAGS], &tag))
			return false;
		if (tag & FL_REC_BRIEF)
			size = unpack_brief(columns, state, tag, room + done, page.size - done);
		else
			size = unpack_record(columns, state, tag, room + done, page.size - done);
		if (!size)
			return false;
	}
	pages->size += page.size;
	return true;
}

bool fl_unpack(struct fl_cursor *packed, struct fl_buf *pages)
{
	struct fl_cursor columns[FL_COLUMN_COUNT];
	struct fl_pack_state state = {};
	u64 sizes[FL_COLUMN_COUNT];

	pages->size = 0;
	for (int i = 0; i < FL_COLUMN_COUNT; i++)
		if (!fl_cursor_varint(packed, &sizes[i]))
			return false;
	for (int i = 0; i < FL_COLUMN_COUNT; i++)
		if (!fl_cursor_split(packed, sizes[i], &columns[i]))
			return false;
	while (fl_cursor_left(&columns[FL_COLUMN_PAGES]))
		if (!unpack_page(columns, &state, pages))
			return false;
	return !fl_cursor_left(&columns[FL_COLUMN_TAGS]);
}
