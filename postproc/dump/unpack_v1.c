// SPDX-License-Identifier: GPL-2.0
/* Packed pages of dump version 1, which are read but not written. */
#include <faultline/dump.h>

#include "dump/pack.h"

enum column {
	COLUMN_PAGES,
	COLUMN_TAGS,
	COLUMN_DURATIONS_LOW,
	COLUMN_DURATIONS_HIGH,
	COLUMN_GAPS_LOW,
	COLUMN_GAPS_HIGH,
	COLUMN_SITES,
	COLUMN_TIMES,
	COLUMN_BASES,
	COLUMN_MAPPINGS,
	COLUMN_FAULTS,
	COLUMN_STACKS,
	COLUMN_OTHERS,
	COLUMN_COUNT
};

struct state {
	u64 time; /* the latest full one */
	u32 end; /* the low half of the latest time, full or brief */
	u64 base; /* of the latest mapping */
	u32 addresses[FL_PLACES]; /* the latest in each place */
	u32 code_bases[FL_CODES];
};

static bool is_mapping(u8 type)
{
	return type >= FL_REC_PLACE && type < FL_REC_CODE + FL_CODES;
}

/* How many of the words after a record's first are times. */
static int time_words(u8 type)
{
	switch (type) {
	case FL_REC_FAULT:
	case FL_REC_ATTEMPT:
	case FL_REC_WAIT:
	case FL_REC_EXEC:
	case FL_REC_CALL_EXIT:
		return 2;
	default:
		return type < FL_REC_CONTEXT;
	}
}

static enum column column_of(u8 type)
{
	if (is_mapping(type))
		return COLUMN_MAPPINGS;
	if (type == FL_REC_SAMPLE || type == FL_REC_WAIT)
		return COLUMN_STACKS;
	return type == FL_REC_FAULT ? COLUMN_FAULTS : COLUMN_OTHERS;
}

/* The bytes at a record's start that are not simply copied: its first word, and those above. */
static size_t coded_size(u8 type)
{
	return sizeof(u64) * (1 + time_words(type) + is_mapping(type));
}

static void note_mapping(struct state *state, u8 type, u64 base)
{
	state->base = base;
	if (type < FL_REC_CODE)
		state->addresses[type - FL_REC_PLACE] = base;
	else
		state->code_bases[type - FL_REC_CODE] = base;
}

static void note_time(struct state *state, u64 time)
{
	state->time = time;
	state->end = time;
}

static bool read_split(struct fl_cursor low_then_high[2], u64 *value)
{
	u8 low;

	if (!fl_cursor_read(&low_then_high[0], &low) || !fl_cursor_varint(&low_then_high[1], value))
		return false;
	*value = *value << 8 | low;
	return true;
}

/* Both give the size of the record that they put in @room, or 0. */

static size_t unpack_brief(struct fl_cursor *columns, struct state *state, u8 tag, u8 *room,
			   size_t room_size)
{
	u64 duration, gap, address, ip;
	struct fl_rec_brief brief;
	u8 place;

	if (room_size < sizeof(brief) || !fl_cursor_read(&columns[COLUMN_TAGS], &place) ||
	    place >= FL_PLACES || !read_split(&columns[COLUMN_DURATIONS_LOW], &duration) ||
	    !read_split(&columns[COLUMN_GAPS_LOW], &gap) ||
	    !fl_cursor_varint(&columns[COLUMN_SITES], &address) ||
	    !fl_cursor_varint(&columns[COLUMN_SITES], &ip))
		return 0;
	brief.word = tag | place << FL_BRIEF_PLACE_SHIFT | duration << FL_BRIEF_DURATION_SHIFT;
	brief.end = state->end += gap + duration;
	brief.address = state->addresses[place] += fl_unzigzag(address);
	brief.ip = ip +
		   (tag & FL_FAULT_FETCH ? brief.address : state->code_bases[FL_BRIEF_CODE(tag)]);
	memcpy(room, &brief, sizeof(brief));
	return sizeof(brief);
}

static size_t unpack_record(struct fl_cursor *columns, struct state *state, u8 type, u8 *room,
			    size_t room_size)
{
	struct fl_cursor *column = &columns[column_of(type)];
	size_t coded = coded_size(type);
	u64 words[3] = { type };
	struct fl_rec_head head;

	if (!fl_cursor_copy(column, (u8 *)words + 1, sizeof(u64) - 1))
		return 0;
	memcpy(&head, words, sizeof(head));
	if (head.size < coded || head.size > room_size ||
	    !fl_cursor_copy(column, room + coded, head.size - coded))
		return 0;

	if (is_mapping(type)) {
		if (!fl_cursor_varint(&columns[COLUMN_BASES], &words[1]))
			return 0;
		words[1] = state->base + fl_unzigzag(words[1]);
		note_mapping(state, type, words[1]);
	} else if (time_words(type)) {
		for (int i = 1; i <= time_words(type); i++)
			if (!fl_cursor_varint(&columns[COLUMN_TIMES], &words[i]))
				return 0;
		words[1] = state->time + fl_unzigzag(words[1]);
		words[2] = words[1] - words[2];
		note_time(state, words[1]);
	}
	memcpy(room, words, coded);
	return head.size;
}

static bool unpack_page(struct fl_cursor *columns, struct state *state, struct fl_buf *pages)
{
	struct fl_page page;
	size_t size;
	u8 *room;

	if (!fl_cursor_read(&columns[COLUMN_PAGES], &page) || page.size < sizeof(page) ||
	    pages->size + page.size > FL_MAX_CHUNK_SIZE)
		return false;
	room = fl_buf_reserve(pages, page.size);
	memcpy(room, &page, sizeof(page));
	note_time(state, page.first_time);
	for (size_t done = sizeof(page); done < page.size; done += size) {
		u8 tag;

		if (!fl_cursor_read(&columns[COLUMN_TAGS], &tag))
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

bool fl_unpack_v1(struct fl_cursor *packed, struct fl_buf *pages)
{
	struct fl_cursor columns[COLUMN_COUNT];
	struct state state = {};
	u64 sizes[COLUMN_COUNT];

	pages->size = 0;
	for (int i = 0; i < COLUMN_COUNT; i++)
		if (!fl_cursor_varint(packed, &sizes[i]))
			return false;
	for (int i = 0; i < COLUMN_COUNT; i++)
		if (!fl_cursor_split(packed, sizes[i], &columns[i]))
			return false;
	while (fl_cursor_left(&columns[COLUMN_PAGES]))
		if (!unpack_page(columns, &state, pages))
			return false;
	return !fl_cursor_left(&columns[COLUMN_TAGS]);
}
