/* SPDX-License-Identifier: GPL-2.0 */
/* What packing and unpacking both predict from, and so must keep alike. */
#ifndef FL_FORMAT_PACK_STATE_H
#define FL_FORMAT_PACK_STATE_H

#include <faultline/records.h>

#include "format/pack.h"

struct fl_pack_state {
	u64 time; /* the latest full one */
	u32 end; /* the low half of the latest time, full or brief */
	u64 base; /* of the latest mapping */
	u32 addresses[FL_PLACES]; /* the latest in each place */
	u32 code_bases[FL_CODES];
};

static inline u64 fl_zigzag(s64 value)
{
	return (u64)value << 1 ^ (u64)(value >> 63);
}

static inline s64 fl_unzigzag(u64 value)
{
	return (s64)(value >> 1 ^ -(value & 1));
}

static inline bool fl_is_mapping(u8 type)
{
	return type >= FL_REC_PLACE && type < FL_REC_CODE + FL_CODES;
}

/* How many of the words after a record's first are times. */
static inline int fl_time_words(u8 type)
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

static inline enum fl_column fl_column_of(u8 type)
{
	if (fl_is_mapping(type))
		return FL_COLUMN_MAPPINGS;
	if (type == FL_REC_SAMPLE || type == FL_REC_WAIT)
		return FL_COLUMN_STACKS;
	return type == FL_REC_FAULT ? FL_COLUMN_FAULTS : FL_COLUMN_OTHERS;
}

/* The bytes at a record's start that are not simply copied: its first word, and those above. */
static inline size_t fl_coded_size(u8 type)
{
	return sizeof(u64) * (1 + fl_time_words(type) + fl_is_mapping(type));
}

/* Counting from a mapping's base makes every run of a program look the same, despite ASLR. */
static inline void fl_pack_note_mapping(struct fl_pack_state *state, u8 type, u64 base)
{
	state->base = base;
	if (type < FL_REC_CODE)
		state->addresses[type - FL_REC_PLACE] = base;
	else
		state->code_bases[type - FL_REC_CODE] = base;
}

static inline void fl_pack_note_time(struct fl_pack_state *state, u64 time)
{
	state->time = time;
	state->end = time;
}

#endif
