/* SPDX-License-Identifier: GPL-2.0 */
/* What packing and unpacking must do alike: which fields a shape lacks, and what they remember. */
#ifndef FL_DUMP_SHAPE_H
#define FL_DUMP_SHAPE_H

#include <string.h>
#include <faultline/dump.h>

#include "base/types.h"

#define FL_NEW_SHAPE 0 /* for a number: the next in the column of shapes */
#define FL_MAX_SHAPES 0xffff

enum fl_shape_field_kind {
	/* The first three are said in terms of a struct fl_recent. */
	FL_SHAPE_PID,
	FL_SHAPE_BIRTH,
	FL_SHAPE_ADDRESS,
	FL_SHAPE_TIME, /* counted from the time before it */
	FL_SHAPE_SAMPLE_TIME, /* from the last sample's, since no other time foretells it */
	FL_SHAPE_TICKS,
	FL_SHAPE_STEPS, /* an exec's count of them */
};

struct fl_shape_field {
	u8 kind;
	u8 offset; /* 0 ends a list */
	u8 end; /* a record that is shorter lacks the field */
};

#define FL_MAX_SHAPE_FIELDS 8

#define FL_SHAPE(kind, record, name)                                        \
	{                                                                   \
		FL_SHAPE_##kind, offsetof(struct fl_rec_##record, name),    \
			offsetof(struct fl_rec_##record, name) +            \
				sizeof(((struct fl_rec_##record *)0)->name) \
	}

/*
 * By record type, a mapping's being without its index. Times are in their usual order. A change
 * here is a new dump version; a field that a later release adds can simply stay in the shape.
 */
static const struct fl_shape_field fl_shape_fields[FL_REC_BRIEF][FL_MAX_SHAPE_FIELDS + 1] = {
	[FL_REC_FAULT] = { FL_SHAPE(TIME, fault, start), FL_SHAPE(TIME, fault, last_attempt),
			   FL_SHAPE(TIME, fault, end), FL_SHAPE(TIME, fault, time),
			   FL_SHAPE(TICKS, fault, blocked), FL_SHAPE(TICKS, fault, runnable),
			   FL_SHAPE(ADDRESS, fault, ip), FL_SHAPE(ADDRESS, fault, address) },
	[FL_REC_ATTEMPT] = { FL_SHAPE(TIME, span, start), FL_SHAPE(TIME, span, time) },
	[FL_REC_WAIT] = { FL_SHAPE(TIME, wait, start), FL_SHAPE(TIME, wait, woken),
			  FL_SHAPE(TIME, wait, time), FL_SHAPE(PID, wait, waker_pid),
			  FL_SHAPE(PID, wait, waker_tid) },
	[FL_REC_EXEC_BEGIN] = { FL_SHAPE(TIME, instant, time) },
	[FL_REC_EXEC] = { FL_SHAPE(TIME, exec, start), FL_SHAPE(TIME, exec, time),
			  FL_SHAPE(TICKS, exec, blocked), FL_SHAPE(TICKS, exec, runnable),
			  FL_SHAPE(PID, exec, old_tid), FL_SHAPE(STEPS, exec, step_count) },
	[FL_REC_FORK] = { FL_SHAPE(TIME, fork, time), FL_SHAPE(PID, fork, pid),
			  FL_SHAPE(PID, fork, tid), FL_SHAPE(BIRTH, fork, birth) },
	[FL_REC_EXIT] = { FL_SHAPE(TIME, instant, time) },
	[FL_REC_RENAME] = { FL_SHAPE(TIME, rename, time), FL_SHAPE(PID, rename, pid),
			    FL_SHAPE(PID, rename, tid) },
	[FL_REC_SAMPLE] = { FL_SHAPE(SAMPLE_TIME, sample, time) },
	[FL_REC_CALL_ENTER] = { FL_SHAPE(TIME, instant, time) },
	[FL_REC_CALL_EXIT] = { FL_SHAPE(TIME, span, start), FL_SHAPE(TIME, span, time) },
	[FL_REC_PLACE] = { FL_SHAPE(ADDRESS, mapping, base) },
	[FL_REC_CODE] = { FL_SHAPE(ADDRESS, mapping, base) },
	[FL_REC_TASK] = { FL_SHAPE(PID, task, ppid), FL_SHAPE(PID, task, pid),
			  FL_SHAPE(PID, task, tid), FL_SHAPE(BIRTH, task, birth) },
};

/* The mask of the index in a record's type; 0 unless it is a mapping. */
static inline u8 fl_index_mask(u8 type)
{
	if ((type & ~(FL_PLACES - 1)) == FL_REC_PLACE)
		return FL_PLACES - 1;
	return (type & ~(FL_CODES - 1)) == FL_REC_CODE ? FL_CODES - 1 : 0;
}

/* How many steps follow the fixed part, which is whole, of an exec's @record of @size bytes. */
static inline size_t fl_step_count(const u8 *record, size_t size)
{
	return FL_MIN(record[offsetof(struct fl_rec_exec, step_count)],
		      (size - sizeof(struct fl_rec_exec)) / sizeof(u64));
}

#define FL_RECENT_COUNT 8
#define FL_RANK_BITS 8

/*
 * Values that were used lately, the latest first. An address stands for all that are near it, so
 * that every run of a program looks the same, wherever it was loaded.
 */
struct fl_recent {
	u64 values[FL_RECENT_COUNT];
	u64 stranger; /* the last value that was none of them */
};

/* Make @value the latest, in the stead of the one at @rank. */
static inline void fl_recent_promote(struct fl_recent *recent, size_t rank, u64 value)
{
	for (size_t i = 0; i <= rank; i++) {
		u64 displaced = recent->values[i];

		recent->values[i] = value;
		value = displaced;
	}
}

/* An age of this or more is no age, but that much above an index. */
#define FL_AGE_LIMIT 0xf0

/*
 * Places, or codes. Their indexes are hashes of addresses or a matter of chance, so a brief fault's
 * shape names each by its age: how many have been described since.
 */
struct fl_described {
	u8 count;
	u8 indexes[256]; /* by @count at the time */
	u32 origins[FL_PLACES]; /* a code's base; a place's too, until it has had a fault */
};

static inline void fl_describe(struct fl_described *described, u8 index, const u8 *record,
			       size_t size)
{
	described->indexes[++described->count] = index;
	if (likely(size >= sizeof(struct fl_rec_mapping)))
		memcpy(&described->origins[index], record + offsetof(struct fl_rec_mapping, base),
		       sizeof(u32));
}

/* All zeros at the start of a chunk. */
struct fl_shape_state {
	u64 time;
	u64 sample_time;
	struct fl_recent recent[FL_SHAPE_ADDRESS + 1];
	struct fl_described places;
	struct fl_described codes;
};

static inline void fl_shape_begin_page(struct fl_shape_state *state, const struct fl_page *page)
{
	state->time = page->first_time;
	state->sample_time = state->sample_time ?: page->first_time;
}

#endif
