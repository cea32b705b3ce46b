/* SPDX-License-Identifier: GPL-2.0 */
/* The value of a field. Its type says which member holds it, and how the outputs write it. */
#ifndef FL_ANALYSIS_FIELDS_VALUE_H
#define FL_ANALYSIS_FIELDS_VALUE_H

#include "base/types.h"

/* The comments give the member, and how people see it. */
enum fl_type {
	FL_TYPE_TEXT, /* text */
	FL_TYPE_CGROUP, /* text: shortened */
	FL_TYPE_BOOL, /* number: yes */
	FL_TYPE_INTEGER, /* integer: 1234 */
	FL_TYPE_RESULT, /* integer: ok, ENOENT */
	FL_TYPE_COUNT, /* number: 1,234 */
	FL_TYPE_SIZE, /* number: 4.00 KiB */
	FL_TYPE_DURATION, /* number: 1.23 ms */
	FL_TYPE_TIME, /* number: 12.345678, in seconds */
	FL_TYPE_OFFSET, /* number: 0x1000 */
	FL_TYPE_ADDRESS, /* number: 0x7f3a1000, which is a string in JSON too */
	FL_TYPE_PERCENT, /* real: 12.3% */
	FL_TYPE_STACK, /* names: leaf;caller */
	FL_TYPE_WORDS, /* names: as typed to a shell */
	FL_TYPE_PHASES, /* phase_ns: teardown 52%, map 30% */
};

/* All zeros is unknown, which the outputs write as null. It is small enough for two registers. */
struct fl_value {
	union {
		const char *text;
		u64 number;
		s64 integer;
		double real;
		const char *const *names;
		const u64 *phase_ns; /* by enum fl_phase */
	};
	union {
		u32 count; /* of @names */
		u32 reached; /* BIT(enum fl_phase) of those in @phase_ns that happened */
	};
	u32 known;
};

#define FL_NO_VALUE ((struct fl_value){})

/* NULL is unknown. */
static inline struct fl_value fl_text_value(const char *text)
{
	return (struct fl_value){ .text = text, .known = text != NULL };
}

/* FL_UNKNOWN is unknown. */
static inline struct fl_value fl_number_value(u64 number)
{
	return (struct fl_value){ .number = number, .known = number != FL_UNKNOWN };
}

static inline struct fl_value fl_integer_value(s64 integer)
{
	return (struct fl_value){ .integer = integer, .known = true };
}

/* A pid, tid or CPU. A negative one is unknown. */
static inline struct fl_value fl_id_value(s32 id)
{
	return (struct fl_value){ .integer = id, .known = id >= 0 };
}

/* What is not finite is unknown. */
static inline struct fl_value fl_real_value(double real)
{
	return (struct fl_value){ .real = real, .known = __builtin_isfinite(real) };
}

static inline struct fl_value fl_names_value(const char *const *names, u32 count)
{
	return (struct fl_value){ .names = names, .count = count, .known = true };
}

static inline bool fl_type_is_text(enum fl_type type)
{
	return type == FL_TYPE_TEXT || type == FL_TYPE_CGROUP;
}

static inline bool fl_type_is_list(enum fl_type type)
{
	return type == FL_TYPE_STACK || type == FL_TYPE_WORDS;
}

/* NAN if @whole is 0. */
static inline double fl_percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * part / whole : __builtin_nan("");
}

#endif
