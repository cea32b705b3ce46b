// SPDX-License-Identifier: GPL-2.0
#include "format/pack.h"

#include "format/shape.h"

#define TIME_BATCH 256

struct unpacker {
	struct fl_cursor columns[FL_COLUMN_COUNT];
	struct fl_shape_state state;
	FL_VEC(const u8 *) shapes; /* each is whole, in its column */
	bool malformed; /* what is unpacked from then on is nonsense, but within bounds */

	u64 unit;
	u64 bits_read;
	u64 times[TIME_BATCH]; /* the next is the last of @time_count */
	size_t time_count;
};

/* At most FL_MAX_NOISE_BITS. Past the column's end they are zeros. */
static inline u64 bits_at(const u8 *bits, size_t size, u64 at, unsigned int count)
{
	u64 word = 0;

	if (likely(at / 8 + sizeof(word) <= size))
		memcpy(&word, bits + at / 8, sizeof(word));
	return word >> at % 8 & ((1ULL << count) - 1);
}

/* A loop that does nothing else keeps its state in registers, and is several times as fast. */
static void read_times(struct unpacker *self)
{
	size_t count = FL_MIN(fl_cursor_left(&self->columns[FL_COLUMN_SCALES]), TIME_BATCH);
	const u8 *scales = fl_cursor_take(&self->columns[FL_COLUMN_SCALES], count);
	const size_t size = fl_cursor_left(&self->columns[FL_COLUMN_BITS]);
	const u8 *bits = self->columns[FL_COLUMN_BITS].next;
	const u64 unit = self->unit;
	u64 at = self->bits_read;

	for (size_t i = count; i--; scales++) {
		unsigned int length = *scales & ~FL_SCALE_NEGATIVE;
		unsigned int noise = FL_MAX(length / 2, 1U) - 1;
		u64 ticks;

		if (unlikely(noise > FL_MAX_NOISE_BITS)) {
			self->times[i] = bits_at(bits, size, at, 32) |
					 bits_at(bits, size, at + 32, 32) << 32;
			at += 64;
			continue;
		}
		ticks = ((u64)(length - 2 * noise) << noise | bits_at(bits, size, at, noise)) *
			unit;
		self->times[i] = *scales & FL_SCALE_NEGATIVE ? -ticks : ticks;
		at += noise;
	}
	self->bits_read = at;
	self->time_count = count ?: 1;
	self->malformed |= !count || at / 8 + sizeof(u64) > size;
}

static inline u64 read_time(struct unpacker *self)
{
	if (unlikely(!self->time_count))
		read_times(self);
	return self->times[--self->time_count];
}

static FL_ALWAYS_INLINE u64 restore_recent(struct unpacker *self, u64 shaped,
					   enum fl_field_kind kind)
{
	struct fl_recent *recent = &self->state.recent[kind];
	size_t rank = (shaped - 1) % FL_RECENT_COUNT;
	u64 value = recent->values[rank];

	if (unlikely(!shaped)) {
		self->malformed |= !fl_cursor_varint(&self->columns[FL_COLUMN_STRANGERS], &value);
		value = recent->stranger += fl_unzigzag(value);
	}
	fl_recent_promote(recent, rank, value);
	return value + fl_unzigzag(shaped >> FL_RANK_BITS);
}

static void restore_steps(struct unpacker *self, u8 *record, size_t size)
{
	u8 *next = record + sizeof(struct fl_rec_exec);
	u64 ticks = 0, step;

	for (size_t i = fl_step_count(record, size); i; i--, next += sizeof(step)) {
		ticks += read_time(self);
		step = ticks << FL_STEP_BITS | *next;
		memcpy(next, &step, sizeof(step));
	}
}

static FL_ALWAYS_INLINE void restore_field(struct unpacker *self, const struct fl_field *field,
					   const u8 *shape, u8 *record, size_t size)
{
	u64 value;
	u32 pid;

	if (field->kind == FL_FIELD_STEPS) {
		restore_steps(self, record, size);
		return;
	}
	if (field->kind == FL_FIELD_PID) {
		memcpy(&pid, shape + field->offset, sizeof(pid));
		pid = restore_recent(self, pid, FL_FIELD_PID);
		memcpy(record + field->offset, &pid, sizeof(pid));
		return;
	}
	memcpy(&value, shape + field->offset, sizeof(value));
	if (field->kind <= FL_FIELD_ADDRESS)
		value = restore_recent(self, value, field->kind);
	else if (value && field->kind == FL_FIELD_TIME)
		value = self->state.time += read_time(self);
	else if (value && field->kind == FL_FIELD_SAMPLE_TIME)
		value = self->state.sample_time += read_time(self);
	else if (value)
		value = read_time(self);
	memcpy(record + field->offset, &value, sizeof(value));
}

static inline void restore_index(struct unpacker *self, u8 *record, size_t size)
{
	bool is_place = *record == FL_REC_PLACE;
	struct fl_described *described = is_place ? &self->state.places : &self->state.codes;
	u8 index = 0;

	if (unlikely(!fl_cursor_read(&self->columns[FL_COLUMN_INDEXES], &index)))
		self->malformed = true;
	index = (index + described->indexes[described->count]) &
		(is_place ? FL_PLACES - 1 : FL_CODES - 1);
	fl_describe(described, index, record, size);
	*record += index;
}

static FL_ALWAYS_INLINE void restore_fields(struct unpacker *self, u8 type, const u8 *shape,
					    u8 *record, size_t size)
{
	memcpy(record, shape, size);
#pragma GCC unroll 8
	for (const struct fl_field *field = fl_shape_fields[type]; field->offset; field++)
		if (field->end <= size)
			restore_field(self, field, shape, record, size);
}

/* The branches do the same, but those for the commonest records are compiled for their fields. */
static inline void restore_record(struct unpacker *self, const u8 *shape, u8 *record, size_t size)
{
	const bool is_mapping = *shape == FL_REC_PLACE || *shape == FL_REC_CODE;

	if (is_mapping && size == sizeof(struct fl_rec_mapping))
		restore_fields(self, FL_REC_PLACE, shape, record, sizeof(struct fl_rec_mapping));
	else if (*shape == FL_REC_TASK && size == sizeof(struct fl_rec_task))
		restore_fields(self, FL_REC_TASK, shape, record, sizeof(struct fl_rec_task));
	else if (*shape == FL_REC_FAULT && size == offsetof(struct fl_rec_fault, blocked))
		restore_fields(self, FL_REC_FAULT, shape, record,
			       offsetof(struct fl_rec_fault, blocked));
	else
		restore_fields(self, *shape, shape, record, size);
	if (is_mapping)
		restore_index(self, record, size);
}

static inline u32 index_of(const struct fl_described *described, u8 age)
{
	return age < FL_AGE_LIMIT ? described->indexes[(u8)(described->count - age)] :
				    age - FL_AGE_LIMIT;
}

static inline void restore_brief(struct unpacker *self, const u8 *shape, u8 *record)
{
	struct fl_shape_state *state = &self->state;
	u64 gap = read_time(self), duration = read_time(self);
	struct fl_rec_brief brief;
	u32 place, code;

	memcpy(&brief, shape, sizeof(brief));
	place = index_of(&state->places, brief.end);
	code = index_of(&state->codes, brief.end >> 8);
	brief.word |= code << FL_BRIEF_CODE_SHIFT | place << FL_BRIEF_PLACE_SHIFT |
		      duration << FL_BRIEF_DURATION_SHIFT;
	brief.end = state->time += gap + duration;
	brief.address = state->places.origins[place] += brief.address;
	brief.ip += brief.word & FL_FAULT_FETCH ? brief.address : state->codes.origins[code];
	memcpy(record, &brief, sizeof(brief));
}

/* It takes the bytes of a head at least. */
static inline size_t size_of(const u8 *shape)
{
	struct fl_rec_head head;

	memcpy(&head, shape, sizeof(head));
	return head.type & FL_REC_BRIEF ? sizeof(struct fl_rec_brief) : head.size;
}

static const u8 *read_new_shape(struct unpacker *self)
{
	struct fl_cursor *column = &self->columns[FL_COLUMN_SHAPES];
	const u8 *shape = column->next;

	if (fl_cursor_left(column) < FL_RECORD_ALIGN || size_of(shape) < FL_RECORD_ALIGN ||
	    !fl_cursor_take(column, size_of(shape)))
		return NULL;
	*fl_vec_push(&self->shapes) = shape;
	return shape;
}

static inline const u8 *read_shape(struct unpacker *self)
{
	u16 number;

	if (unlikely(!fl_cursor_read(&self->columns[FL_COLUMN_SEQUENCE], &number) ||
		     number > self->shapes.count))
		return NULL;
	return number == FL_NEW_SHAPE ? read_new_shape(self) : self->shapes.items[number - 1];
}

static bool unpack_page(struct unpacker *self, struct fl_buf *pages)
{
	struct fl_page page;
	u8 *next, *end;

	if (!fl_cursor_read(&self->columns[FL_COLUMN_PAGES], &page) || page.size < sizeof(page) ||
	    pages->size + page.size > FL_MAX_CHUNK_SIZE)
		return false;
	next = memcpy(fl_buf_reserve(pages, page.size), &page, sizeof(page));
	end = next + page.size;
	fl_shape_begin_page(&self->state, &page);
	for (next += sizeof(page); next < end;) {
		const u8 *shape = read_shape(self);
		size_t size = shape ? size_of(shape) : SIZE_MAX;

		if (unlikely(size > (size_t)(end - next)))
			return false;
		if (*shape & FL_REC_BRIEF)
			restore_brief(self, shape, next);
		else
			restore_record(self, shape, next, size);
		next += size;
	}
	pages->size += page.size;
	return !self->malformed;
}

static bool find_columns(struct unpacker *self, struct fl_cursor *packed)
{
	u64 sizes[FL_COLUMN_COUNT];

	if (!fl_cursor_varint(packed, &self->unit))
		return false;
	for (int i = 0; i < FL_COLUMN_COUNT; i++)
		if (!fl_cursor_varint(packed, &sizes[i]))
			return false;
	for (int i = 0; i < FL_COLUMN_COUNT; i++)
		if (!fl_cursor_split(packed, sizes[i], &self->columns[i]))
			return false;
	return true;
}

bool fl_unpack(struct fl_cursor *packed, struct fl_buf *pages)
{
	struct unpacker self = {};
	bool sound = find_columns(&self, packed);

	pages->size = 0;
	while (sound && fl_cursor_left(&self.columns[FL_COLUMN_PAGES]))
		sound = unpack_page(&self, pages);
	fl_vec_deinit(&self.shapes);
	return sound && !fl_cursor_left(&self.columns[FL_COLUMN_SEQUENCE]);
}
