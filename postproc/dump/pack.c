// SPDX-License-Identifier: GPL-2.0
#include "dump/pack.h"

#include "base/arena.h"
#include "base/map.h"
#include "dump/shape.h"
#include "dump/time_codec.h"

/* How far an address can be from a recent one, and still be said in terms of it. */
#define ADDRESS_REACH (1ULL << 26)

struct shape {
	u16 number; /* from 1 */
	u8 bytes[];
};

struct packer {
	struct fl_buf *columns;
	struct fl_shape_state state;
	struct fl_map shapes; /* by hash and size */
	struct fl_arena storage;
	FL_VEC(s64) times; /* written last, once their unit is known */
	u8 place_counts[FL_PLACES]; /* state.places.count when each was described */
	u8 code_counts[FL_PLACES];
	u64 record_start; /* the first time in @record, or 0 */
	u64 longest;
	u8 record[FL_PAGE_SIZE]; /* on its way to being a shape */
};

static void add_time(struct packer *packer, s64 ticks)
{
	*fl_vec_push(&packer->times) = ticks;
}

/* These give what the shape has in the place of @value. */

static u64 take_time(struct packer *packer, u64 value, u64 *previous)
{
	if (value) {
		add_time(packer, (s64)(value - *previous));
		*previous = value;
	}
	return value != 0;
}

static u64 take_recent(struct packer *packer, u64 value, enum fl_shape_field_kind kind)
{
	struct fl_recent *recent = &packer->state.recent[kind];

	for (size_t rank = 0; rank < FL_RECENT_COUNT; rank++) {
		s64 distance = (s64)(value - recent->values[rank]);

		if (fl_magnitude(distance) > (kind == FL_SHAPE_ADDRESS ? ADDRESS_REACH : 0))
			continue;
		fl_recent_promote(recent, rank, recent->values[rank]);
		return fl_zigzag(distance) << FL_RANK_BITS | (rank + 1);
	}
	fl_buf_add_varint(&packer->columns[FL_PACK_STRANGERS],
			  fl_zigzag((s64)(value - recent->stranger)));
	recent->stranger = value;
	fl_recent_promote(recent, FL_RECENT_COUNT - 1, value);
	return 0;
}

static u64 take_number(struct packer *packer, u64 value)
{
	fl_buf_add_varint(&packer->columns[FL_PACK_STRANGERS], value);
	return 0;
}

static void take_phases(struct packer *packer, size_t size)
{
	size_t count;
	u8 *next = fl_phases_of(packer->record, size, &count);
	u64 previous = 0, step;

	for (size_t i = count; i; i--, next += sizeof(step)) {
		memcpy(&step, next, sizeof(step));
		add_time(packer, (s64)((step >> FL_STEP_BITS) - previous));
		previous = step >> FL_STEP_BITS;
		memset(next + 1, 0, sizeof(step) - 1);
	}
}

static void take_field(struct packer *packer, const struct fl_shape_field *field, size_t size)
{
	u8 *bytes = packer->record + field->offset;
	u64 value = 0, zero = 0;

	memcpy(&value, bytes, field->end - field->offset);
	if (field->kind == FL_SHAPE_TIME && value) {
		packer->record_start = packer->record_start ?: value;
		packer->longest = FL_MAX(packer->longest,
					 value - FL_MIN(value, packer->record_start));
	}
	if (field->kind == FL_SHAPE_TIME)
		value = take_time(packer, value, &packer->state.time);
	else if (field->kind == FL_SHAPE_SAMPLE_TIME)
		value = take_time(packer, value, &packer->state.sample_time);
	else if (field->kind == FL_SHAPE_TICKS)
		value = take_time(packer, value, &zero);
	else if (field->kind == FL_SHAPE_NUMBER)
		value = take_number(packer, value);
	else if (field->kind == FL_SHAPE_PHASES)
		take_phases(packer, size);
	else
		value = take_recent(packer, value, field->kind);
	memcpy(bytes, &value, field->end - field->offset);
}

static void take_index(struct packer *packer, u8 index, size_t size)
{
	bool is_place = packer->record[0] - index == FL_REC_PLACE;
	struct fl_described *described = is_place ? &packer->state.places : &packer->state.codes;

	fl_buf_add_byte(&packer->columns[FL_PACK_INDEXES],
			(index - described->indexes[described->count]) &
				fl_index_mask(packer->record[0]));
	fl_describe(described, index, packer->record, size);
	(is_place ? packer->place_counts : packer->code_counts)[index] = described->count;
	packer->record[0] -= index;
}

/* Each of the next two makes a shape of the next record and gives its size, or 0. */

static size_t shape_record(struct packer *packer, struct fl_cursor *records)
{
	struct fl_rec_head head;
	size_t fields_size;

	if (!fl_cursor_peek(records, &head) || head.size < FL_RECORD_ALIGN ||
	    !fl_cursor_copy(records, packer->record, head.size))
		return 0;
	if (fl_index_mask(head.type))
		take_index(packer, head.type & fl_index_mask(head.type), head.size);
	fields_size = fl_fields_size(packer->record, head.size);
	packer->record_start = 0;
	for (const struct fl_shape_field *field = fl_shape_fields[fl_shape_row(packer->record)];
	     field->offset; field++)
		if (field->end <= fields_size)
			take_field(packer, field, head.size);
	return head.size;
}

static u8 age_of(const struct fl_described *described, const u8 *counts, u8 index)
{
	u8 age = described->count - counts[index];

	return age < FL_AGE_LIMIT && described->indexes[counts[index]] == index ?
		       age :
		       FL_AGE_LIMIT + index;
}

static size_t shape_brief(struct packer *packer, struct fl_cursor *records)
{
	struct fl_shape_state *state = &packer->state;
	struct fl_rec_brief brief, shape;
	u32 place, code, duration;
	s32 gap;

	if (!fl_cursor_read(records, &brief))
		return 0;
	place = FL_BRIEF_PLACE(brief.word);
	code = FL_BRIEF_CODE(brief.word);
	duration = brief.word >> FL_BRIEF_DURATION_SHIFT;
	gap = (s32)(brief.end - duration - (u32)state->time);
	packer->longest = FL_MAX(packer->longest, duration);
	add_time(packer, gap);
	add_time(packer, duration);
	state->time += gap + (s64)duration;

	shape.word = (u8)brief.word - (code << FL_BRIEF_CODE_SHIFT);
	shape.end = age_of(&state->places, packer->place_counts, place) |
		    age_of(&state->codes, packer->code_counts, code) << 8;
	shape.address = brief.address - state->places.origins[place];
	/* An instruction fetch faults at its own address. */
	shape.ip = brief.ip -
		   (brief.word & FL_FAULT_FETCH ? brief.address : state->codes.origins[code]);
	state->places.origins[place] = brief.address;
	memcpy(packer->record, &shape, sizeof(shape));
	return sizeof(shape);
}

/* False if there are too many. */
static bool add_shape(struct packer *packer, size_t size)
{
	u64 hash = fl_hash_bytes(packer->record, size);
	struct shape *shape;
	u16 number;

	/* Two shapes with one hash and size take consecutive keys. */
	while ((shape = fl_map_get(&packer->shapes, hash, size)) &&
	       memcmp(shape->bytes, packer->record, size) != 0)
		hash++;
	number = shape ? shape->number : FL_NEW_SHAPE;
	fl_buf_add(&packer->columns[FL_PACK_SEQUENCE], &number, sizeof(number));
	if (shape)
		return true;
	shape = fl_arena_alloc(&packer->storage, sizeof(*shape) + size);
	shape->number = packer->shapes.count + 1;
	memcpy(shape->bytes, packer->record, size);
	fl_map_put(&packer->shapes, hash, size, shape);
	fl_buf_add(&packer->columns[FL_PACK_SHAPES], packer->record, size);
	return packer->shapes.count <= FL_MAX_SHAPES;
}

static bool pack_page(struct packer *packer, struct fl_cursor *pages)
{
	struct fl_cursor records;
	struct fl_page page;

	if (!fl_cursor_read(pages, &page) || page.size < sizeof(page) || page.size > FL_PAGE_SIZE ||
	    !fl_cursor_split(pages, page.size - sizeof(page), &records))
		return false;
	fl_buf_add(&packer->columns[FL_PACK_PAGES], &page, sizeof(page));
	fl_shape_begin_page(&packer->state, &page);
	while (fl_cursor_left(&records)) {
		size_t size = *records.next & FL_REC_BRIEF ? shape_brief(packer, &records) :
							     shape_record(packer, &records);

		if (!size || !add_shape(packer, size))
			return false;
	}
	return true;
}

bool fl_pack(struct fl_packed *packed, const void *pages, size_t size)
{
	struct fl_cursor cur = fl_cursor_over(pages, size, NULL, 0);
	struct packer packer = { .columns = packed->columns };
	bool sound = size <= FL_MAX_CHUNK_SIZE;

	packed->index.size = 0;
	for (int i = 0; i < FL_PACK_COUNT; i++)
		packed->columns[i].size = 0;
	while (sound && fl_cursor_left(&cur))
		sound = pack_page(&packer, &cur);
	if (sound) {
		u64 unit = fl_times_write(packer.times.items, packer.times.count,
					  &packed->columns[FL_PACK_SCALES],
					  &packed->columns[FL_PACK_BITS]);

		fl_buf_add_varint(&packed->index, unit);
		for (int i = 0; i < FL_PACK_COUNT; i++)
			fl_buf_add_varint(&packed->index, packed->columns[i].size);
	}
	packed->longest = packer.longest;
	fl_map_deinit(&packer.shapes);
	fl_arena_deinit(&packer.storage);
	fl_vec_deinit(&packer.times);
	return sound;
}

void fl_packed_join(const struct fl_packed *packed, struct fl_buf *joined)
{
	joined->size = 0;
	fl_buf_add(joined, packed->index.data, packed->index.size);
	for (int i = 0; i < FL_PACK_COUNT; i++)
		fl_buf_add(joined, packed->columns[i].data, packed->columns[i].size);
}

void fl_packed_deinit(struct fl_packed *packed)
{
	fl_buf_deinit(&packed->index);
	for (int i = 0; i < FL_PACK_COUNT; i++)
		fl_buf_deinit(&packed->columns[i]);
}
