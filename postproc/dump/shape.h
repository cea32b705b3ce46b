/* SPDX-License-Identifier: GPL-2.0 */
/* What packing and unpacking must do alike: which fields a shape lacks, and what they remember. */
#ifndef FL_DUMP_SHAPE_H
#define FL_DUMP_SHAPE_H

#include <string.h>
#include <faultline/dump.h>
#include <faultline/operations.h>

#include "base/types.h"

#define FL_NEW_SHAPE 0 /* for a number: the next in the column of shapes */
#define FL_MAX_SHAPES 0xffff

enum fl_shape_field_kind {
	/* The kinds up to FL_SHAPE_ADDRESS are given relative to recent values of their kind. */
	FL_SHAPE_PID,
	FL_SHAPE_BIRTH,
	FL_SHAPE_SPACE, /* the id of an address space */
	FL_SHAPE_ADDRESS,
	FL_SHAPE_TIME, /* counted from the time before it */
	FL_SHAPE_SAMPLE_TIME, /* from the last sample's, since no other time foretells it */
	FL_SHAPE_TICKS,
	FL_SHAPE_NUMBER, /* one that seldom repeats, and is stored as it is */
	FL_SHAPE_PHASES, /* the count of an operation's phases, whose times are taken out */
};

struct fl_shape_field {
	u8 kind;
	u8 offset; /* 0 ends a list */
	u8 end; /* a record that is shorter lacks the field */
};

#define FL_MAX_SHAPE_FIELDS 11

#define FL_SHAPE(kind, record, name)                                        \
	{                                                                   \
		FL_SHAPE_##kind, offsetof(struct fl_rec_##record, name),    \
			offsetof(struct fl_rec_##record, name) +            \
				sizeof(((struct fl_rec_##record *)0)->name) \
	}

/* A field of the @tail that follows the structure of a @record. */
#define FL_SHAPE_TAIL(kind, record, tail, name)                                                \
	{                                                                                      \
		FL_SHAPE_##kind, sizeof(struct fl_rec_##record) + offsetof(struct tail, name), \
			sizeof(struct fl_rec_##record) + offsetof(struct tail, name) +         \
				sizeof(((struct tail *)0)->name)                               \
	}

#define FL_SHAPE_INTERVAL                                                                  \
	FL_SHAPE(TIME, operation, start), FL_SHAPE(TIME, operation, time),                 \
		FL_SHAPE(TICKS, operation, blocked), FL_SHAPE(TICKS, operation, runnable), \
		FL_SHAPE(TICKS, operation, work.reclaim),                                  \
		FL_SHAPE(TICKS, operation, work.compact),                                  \
		FL_SHAPE(TICKS, operation, work.readahead),                                \
		FL_SHAPE(PHASES, operation, phase_count)

/* Two types of operation use their fields in ways of their own. No record type is this high. */
enum { FL_SHAPE_ROW_FORK = FL_REC_BRIEF, FL_SHAPE_ROW_EXIT, FL_SHAPE_ROWS };

/*
 * What is taken out of each type of record; see fl_shape_row(). Times are in their usual order.
 * A change here is a new dump version, unless it concerns only records, or tails, that the older
 * versions never had. A field that a later release adds can simply stay in the shape.
 */
static const struct fl_shape_field fl_shape_fields[FL_SHAPE_ROWS][FL_MAX_SHAPE_FIELDS + 1] = {
	[FL_REC_FAULT] = { FL_SHAPE(TIME, fault, start), FL_SHAPE(TIME, fault, last_attempt),
			   FL_SHAPE(TIME, fault, end), FL_SHAPE(TIME, fault, time),
			   FL_SHAPE(TICKS, fault, blocked), FL_SHAPE(TICKS, fault, runnable),
			   FL_SHAPE(ADDRESS, fault, ip), FL_SHAPE(ADDRESS, fault, address),
			   FL_SHAPE_TAIL(TICKS, fault, fl_fault_tail, work.reclaim),
			   FL_SHAPE_TAIL(TICKS, fault, fl_fault_tail, work.compact),
			   FL_SHAPE_TAIL(TICKS, fault, fl_fault_tail, work.readahead) },
	[FL_REC_ATTEMPT] = { FL_SHAPE(TIME, span, start), FL_SHAPE(TIME, span, time) },
	[FL_REC_WAIT] = { FL_SHAPE(TIME, wait, start), FL_SHAPE(TIME, wait, woken),
			  FL_SHAPE(TIME, wait, time), FL_SHAPE(PID, wait, waker_pid),
			  FL_SHAPE(PID, wait, waker_tid) },
	[FL_REC_EXEC_BEGIN] = { FL_SHAPE(TIME, instant, time) },
	[FL_REC_EXEC] = { FL_SHAPE(TIME, exec, start), FL_SHAPE(TIME, exec, time),
			  FL_SHAPE(TICKS, exec, blocked), FL_SHAPE(TICKS, exec, runnable),
			  FL_SHAPE(PID, exec, old_tid), FL_SHAPE(PHASES, exec, step_count) },
	[FL_REC_FORK] = { FL_SHAPE(TIME, fork, time), FL_SHAPE(PID, fork, pid),
			  FL_SHAPE(PID, fork, tid), FL_SHAPE(BIRTH, fork, birth) },
	[FL_REC_EXIT] = { FL_SHAPE(TIME, instant, time) },
	[FL_REC_RENAME] = { FL_SHAPE(TIME, rename, time), FL_SHAPE(PID, rename, pid),
			    FL_SHAPE(PID, rename, tid) },
	[FL_REC_SAMPLE] = { FL_SHAPE(SAMPLE_TIME, sample, time) },
	[FL_REC_CALL_ENTER] = { FL_SHAPE(TIME, instant, time) },
	[FL_REC_CALL_EXIT] = { FL_SHAPE(TIME, span, start), FL_SHAPE(TIME, span, time) },
	[FL_REC_OPERATION] = { FL_SHAPE_INTERVAL, FL_SHAPE(ADDRESS, operation, address),
			       FL_SHAPE(ADDRESS, operation, result) },
	/* The child's tid is the low half of the result. */
	[FL_SHAPE_ROW_FORK] = { FL_SHAPE_INTERVAL,
				FL_SHAPE(NUMBER, operation, length),
				{ FL_SHAPE_PID, offsetof(struct fl_rec_operation, result),
				  offsetof(struct fl_rec_operation, result) + sizeof(s32) } },
	[FL_SHAPE_ROW_EXIT] = { FL_SHAPE_INTERVAL, FL_SHAPE(NUMBER, operation, length) },
	[FL_REC_PROGRAM] = { FL_SHAPE(TIME, program, time),
			     FL_SHAPE(NUMBER, program, cpu_time_ns) },
	[FL_REC_CPU_TIME] = { FL_SHAPE(TIME, cpu_time, time),
			      FL_SHAPE(NUMBER, cpu_time, cpu_time_ns),
			      FL_SHAPE(TICKS, cpu_time, io_wait) },
	[FL_REC_CACHE_FILL] = { FL_SHAPE(TIME, cache_fill, time) },
	[FL_REC_MARK] = { FL_SHAPE(TIME, mark, time) },
	[FL_REC_PLACE] = { FL_SHAPE(ADDRESS, mapping, base) },
	[FL_REC_CODE] = { FL_SHAPE(ADDRESS, mapping, base) },
	[FL_REC_TASK] = { FL_SHAPE(PID, task, ppid), FL_SHAPE(PID, task, pid),
			  FL_SHAPE(PID, task, tid), FL_SHAPE(BIRTH, task, birth),
			  FL_SHAPE_TAIL(SPACE, task, fl_task_tail, address_space),
			  FL_SHAPE_TAIL(PID, task, fl_task_tail, ns_pid) },
};

/* The mask of the index in a record's type; 0 unless it is a mapping. */
static inline u8 fl_index_mask(u8 type)
{
	if ((type & ~(FL_PLACES - 1)) == FL_REC_PLACE)
		return FL_PLACES - 1;
	return (type & ~(FL_CODES - 1)) == FL_REC_CODE ? FL_CODES - 1 : 0;
}

/* The three functions below take a record or its shape, of at least FL_RECORD_ALIGN bytes. */

/* Its row of fl_shape_fields. A mapping's type must be without its index. */
static inline u8 fl_shape_row(const u8 *record)
{
	u8 operation = record[offsetof(struct fl_rec_operation, type)];

	if (*record == FL_REC_OPERATION && operation == FL_OPERATION_FORK)
		return FL_SHAPE_ROW_FORK;
	return *record == FL_REC_OPERATION && operation == FL_OPERATION_EXIT ? FL_SHAPE_ROW_EXIT :
									       *record;
}

/* Where its fields end. An operation leaves out those that it does not need. */
static inline size_t fl_fields_size(const u8 *record, size_t size)
{
	u16 fields_size;

	if (*record != FL_REC_OPERATION)
		return size;
	memcpy(&fields_size, record + offsetof(struct fl_rec_operation, fields_size),
	       sizeof(fields_size));
	return FL_MIN(fields_size, size);
}

/* The phases of an exec or of another operation, whose fields are whole as far as their count. */
static inline u8 *fl_phases_of(u8 *record, size_t size, size_t *count)
{
	bool is_exec = *record == FL_REC_EXEC;
	size_t start = is_exec ? sizeof(struct fl_rec_exec) : fl_fields_size(record, size);
	u8 stated = record[is_exec ? offsetof(struct fl_rec_exec, step_count) :
				     offsetof(struct fl_rec_operation, phase_count)];

	*count = start < FL_RECORD_ALIGN ? 0 : FL_MIN(stated, (size - start) / sizeof(u64));
	return record + start;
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

/* Make @value the latest, in place of the one at @rank. */
static inline void fl_recent_promote(struct fl_recent *recent, size_t rank, u64 value)
{
	for (size_t i = 0; i <= rank; i++) {
		u64 displaced = recent->values[i];

		recent->values[i] = value;
		value = displaced;
	}
}

/* In a brief fault's shape, values from this up hold a mapping's index plus this. Lower ones hold
 * its age. */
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
