// SPDX-License-Identifier: GPL-2.0
#include "dump/pack.h"

#include "dump/shape.h"
#include "dump/time_codec.h"

/* The records that are common enough to have code of their own. */
enum form {
	FORM_BRIEF,
	FORM_MAPPING,
	FORM_TASK,
	FORM_FAULT,
	FORM_SAMPLE,
	FORM_CALL, /* an operation that has no phases, and neither waited nor did work */
	FORM_VERBATIM, /* nothing was taken out of it */
	FORM_OTHER,
};

#define SHORT_FAULT_SIZE offsetof(struct fl_rec_fault, blocked)
#define SHORT_CALL_SIZE offsetof(struct fl_rec_operation, new_length)

struct shape {
	const u8 *bytes;
	u32 size;
	enum form form;
};

struct unpacker {
	struct fl_cursor columns[FL_PACK_COUNT];
	struct fl_shape_state state;
	struct fl_time_reader times;
	FL_VEC(struct shape) shapes;
	bool malformed; /* what is unpacked from then on is nonsense, but within bounds */
};

static FL_ALWAYS_INLINE u64 restore_recent(struct unpacker *self, u64 shaped,
					   enum fl_shape_field_kind kind)
{
	struct fl_recent *recent = &self->state.recent[kind];
	size_t rank = (shaped - 1) % FL_RECENT_COUNT;
	u64 value = recent->values[rank];

	if (unlikely(!shaped)) {
		self->malformed |= !fl_cursor_varint(&self->columns[FL_PACK_STRANGERS], &value);
		value = recent->stranger += fl_unzigzag(value);
	}
	if (rank)
		fl_recent_promote(recent, rank, value);
	return value + fl_unzigzag(shaped >> FL_RANK_BITS);
}

static void restore_phases(struct unpacker *self, u8 *record, size_t size)
{
	size_t count;
	u8 *next = fl_phases_of(record, size, &count);
	u64 ticks = 0, step;

	for (size_t i = count; i; i--, next += sizeof(step)) {
		ticks += fl_time_read(&self->times);
		step = ticks << FL_STEP_BITS | *next;
		memcpy(next, &step, sizeof(step));
	}
}

static FL_ALWAYS_INLINE void restore_field(struct unpacker *self,
					   const struct fl_shape_field *field, const u8 *shape,
					   u8 *record, size_t size)
{
	u64 value;
	u32 pid;

	if (field->kind == FL_SHAPE_PHASES) {
		restore_phases(self, record, size);
		return;
	}
	if (field->kind == FL_SHAPE_PID) {
		memcpy(&pid, shape + field->offset, sizeof(pid));
		pid = restore_recent(self, pid, FL_SHAPE_PID);
		memcpy(record + field->offset, &pid, sizeof(pid));
		return;
	}
	memcpy(&value, shape + field->offset, sizeof(value));
	if (field->kind <= FL_SHAPE_ADDRESS)
		value = restore_recent(self, value, field->kind);
	else if (field->kind == FL_SHAPE_NUMBER)
		self->malformed |= !fl_cursor_varint(&self->columns[FL_PACK_STRANGERS], &value);
	else if (value && field->kind == FL_SHAPE_TIME)
		value = self->state.time += fl_time_read(&self->times);
	else if (value && field->kind == FL_SHAPE_SAMPLE_TIME)
		value = self->state.sample_time += fl_time_read(&self->times);
	else if (value)
		value = fl_time_read(&self->times);
	memcpy(record + field->offset, &value, sizeof(value));
}

static FL_ALWAYS_INLINE void restore_index(struct unpacker *self, u8 type, u8 *record, size_t size)
{
	bool is_place = type == FL_REC_PLACE;
	struct fl_described *described = is_place ? &self->state.places : &self->state.codes;
	u8 index = 0;

	if (unlikely(!fl_cursor_read(&self->columns[FL_PACK_INDEXES], &index)))
		self->malformed = true;
	index = (index + described->indexes[described->count]) &
		(is_place ? FL_PLACES - 1 : FL_CODES - 1);
	fl_describe(described, index, record, size);
	*record = type + index;
}

static FL_ALWAYS_INLINE void restore_fields(struct unpacker *self, u8 type, const u8 *shape,
					    u8 *record, size_t size)
{
	memcpy(record, shape, size);
#pragma GCC unroll 16
	for (size_t i = 0; i < FL_MAX_SHAPE_FIELDS; i++) {
		const struct fl_shape_field *field = &fl_shape_fields[type][i];

		if (!field->offset)
			break;
		if (field->end <= size)
			restore_field(self, field, shape, record, size);
	}
}

static FL_NOINLINE void restore_any(struct unpacker *self, const struct shape *shape, u8 *record)
{
	const u8 *bytes = shape->bytes;
	const size_t fields_size = fl_fields_size(bytes, shape->size);

	memcpy(record, bytes, shape->size);
	for (const struct fl_shape_field *field = fl_shape_fields[fl_shape_row(bytes)];
	     field->offset; field++)
		if (field->end <= fields_size)
			restore_field(self, field, bytes, record, shape->size);
	if (*bytes == FL_REC_PLACE || *bytes == FL_REC_CODE)
		restore_index(self, *bytes, record, shape->size);
}

static FL_NOINLINE void restore_call(struct unpacker *self, const struct shape *shape, u8 *record)
{
	restore_fields(self, FL_REC_OPERATION, shape->bytes, record,
		       FL_MIN(shape->size, SHORT_CALL_SIZE));
}

static inline u32 index_of(const struct fl_described *described, u8 age)
{
	return age < FL_AGE_LIMIT ? described->indexes[(u8)(described->count - age)] :
				    age - FL_AGE_LIMIT;
}

static inline void restore_brief(struct unpacker *self, const u8 *shape, u8 *record)
{
	struct fl_shape_state *state = &self->state;
	u64 gap = fl_time_read(&self->times), duration = fl_time_read(&self->times);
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

/* The common forms do what restore_any() does, in code compiled for their own fields. */
static inline void restore(struct unpacker *self, const struct shape *shape, u8 *record)
{
	const u8 *bytes = shape->bytes;

	if (shape->form == FORM_BRIEF) {
		restore_brief(self, bytes, record);
	} else if (shape->form == FORM_MAPPING) {
		restore_fields(self, FL_REC_PLACE, bytes, record, sizeof(struct fl_rec_mapping));
		restore_index(self, *bytes, record, sizeof(struct fl_rec_mapping));
	} else if (shape->form == FORM_SAMPLE) {
		restore_fields(self, FL_REC_SAMPLE, bytes, record, shape->size);
	} else if (shape->form == FORM_TASK) {
		restore_fields(self, FL_REC_TASK, bytes, record, shape->size);
	} else if (shape->form == FORM_FAULT) {
		restore_fields(self, FL_REC_FAULT, bytes, record, SHORT_FAULT_SIZE);
	} else if (shape->form == FORM_CALL) {
		restore_call(self, shape, record);
	} else if (shape->form == FORM_VERBATIM) {
		memcpy(record, bytes, shape->size);
	} else {
		restore_any(self, shape, record);
	}
}

static enum form form_of(const u8 *bytes, size_t size)
{
	const u8 type = *bytes;

	if (type & FL_REC_BRIEF)
		return FORM_BRIEF;
	if ((type == FL_REC_PLACE || type == FL_REC_CODE) && size == sizeof(struct fl_rec_mapping))
		return FORM_MAPPING;
	if (type == FL_REC_TASK)
		return FORM_TASK;
	if (type == FL_REC_FAULT && size == SHORT_FAULT_SIZE)
		return FORM_FAULT;
	if (fl_shape_row(bytes) == FL_REC_OPERATION && size <= SHORT_CALL_SIZE &&
	    fl_fields_size(bytes, size) == size)
		return FORM_CALL;
	if (!fl_shape_fields[type][0].offset)
		return FORM_VERBATIM;
	return type == FL_REC_SAMPLE ? FORM_SAMPLE : FORM_OTHER;
}

static const struct shape *read_new_shape(struct unpacker *self)
{
	struct fl_cursor *column = &self->columns[FL_PACK_SHAPES];
	struct fl_rec_head head;
	struct shape *shape;

	if (!fl_cursor_peek(column, &head))
		return NULL;
	shape = fl_vec_push(&self->shapes);
	shape->size = head.type & FL_REC_BRIEF ? sizeof(struct fl_rec_brief) : head.size;
	shape->bytes = fl_cursor_take(column, shape->size);
	if (!shape->bytes || shape->size < FL_RECORD_ALIGN)
		return NULL;
	shape->form = form_of(shape->bytes, shape->size);
	return shape;
}

static inline const struct shape *read_shape(struct unpacker *self, struct fl_cursor *sequence)
{
	u16 number;

	if (unlikely(!fl_cursor_read(sequence, &number)))
		return NULL;
	if (likely(number - (size_t)1 < self->shapes.count))
		return &self->shapes.items[number - 1];
	return number == FL_NEW_SHAPE ? read_new_shape(self) : NULL;
}

static bool unpack_page(struct unpacker *self, struct fl_buf *pages)
{
	/* A copy can stay in registers. */
	struct fl_cursor sequence = self->columns[FL_PACK_SEQUENCE];
	struct fl_page page;
	u8 *next, *end;

	if (!fl_cursor_read(&self->columns[FL_PACK_PAGES], &page) || page.size < sizeof(page) ||
	    pages->size + page.size > FL_MAX_CHUNK_SIZE)
		return false;
	next = memcpy(fl_buf_reserve(pages, page.size), &page, sizeof(page));
	end = next + page.size;
	fl_shape_begin_page(&self->state, &page);
	for (next += sizeof(page); next < end;) {
		const struct shape *shape = read_shape(self, &sequence);
		u8 *record = next;

		if (unlikely(!shape || shape->size > end - next))
			return false;
		next += shape->size;
		restore(self, shape, record);
	}
	self->columns[FL_PACK_SEQUENCE] = sequence;
	pages->size += page.size;
	return !self->malformed && !self->times.malformed;
}

static bool find_columns(struct unpacker *self, struct fl_cursor *packed)
{
	u64 unit, sizes[FL_PACK_COUNT];

	if (!fl_cursor_varint(packed, &unit))
		return false;
	for (int i = 0; i < FL_PACK_COUNT; i++)
		if (!fl_cursor_varint(packed, &sizes[i]))
			return false;
	for (int i = 0; i < FL_PACK_COUNT; i++)
		if (!fl_cursor_split(packed, sizes[i], &self->columns[i]))
			return false;
	return fl_time_reader_init(&self->times, unit, &self->columns[FL_PACK_SCALES],
				   &self->columns[FL_PACK_BITS]);
}

bool fl_unpack(struct fl_cursor *packed, struct fl_buf *pages)
{
	struct unpacker self = {};
	bool sound = find_columns(&self, packed);

	pages->size = 0;
	while (sound && fl_cursor_left(&self.columns[FL_PACK_PAGES]))
		sound = unpack_page(&self, pages);
	fl_vec_deinit(&self.shapes);
	return sound && !fl_cursor_left(&self.columns[FL_PACK_SEQUENCE]);
}
