/* SPDX-License-Identifier: GPL-2.0 */
/* A row's details as named values, packed into a few bytes while the row waits to be sorted. */
#ifndef FL_ANALYSIS_TIMELINE_ARGUMENTS_H
#define FL_ANALYSIS_TIMELINE_ARGUMENTS_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/cursor.h"
#include "base/map.h"

enum fl_argument_type {
	FL_ARG_NAME, /* text that is interned or a constant */
	FL_ARG_TEXT, /* text that lasts no longer than the argument */
	FL_ARG_NUMBER,
	FL_ARG_SIGNED,
	FL_ARG_ADDRESS,
	FL_ARG_TRUE,
	FL_ARG_TYPE_COUNT
};

struct fl_argument {
	const char *key; /* a constant */
	enum fl_argument_type type;
	u64 number;
	const char *text;
};

/* Gives small numbers to strings that are interned or constant. All zeros is empty. */
struct fl_name_numbers {
	FL_VEC(const char *) names;
	struct fl_map numbers;
	struct fl_arena storage;
};

/* NULL has the number 0. */
u64 fl_name_number(struct fl_name_numbers *numbers, const char *name);
const char *fl_numbered_name(const struct fl_name_numbers *numbers, u64 number);
void fl_name_numbers_deinit(struct fl_name_numbers *numbers);

/* All zeros is empty. Keys are numbered by themselves, to keep their numbers small. */
struct fl_packer {
	struct fl_name_numbers keys;
	struct fl_name_numbers names;
	struct fl_buf packed;
};

/* These append to @packer->packed. They leave out NULL, FL_UNKNOWN and false. */
void fl_pack_name(struct fl_packer *packer, const char *key, const char *name);
void fl_pack_text(struct fl_packer *packer, const char *key, const char *text);
void fl_pack_number(struct fl_packer *packer, const char *key, u64 number);
void fl_pack_signed(struct fl_packer *packer, const char *key, s64 number);
void fl_pack_address(struct fl_packer *packer, const char *key, u64 address);
void fl_pack_flag(struct fl_packer *packer, const char *key, bool flag);

/* Take the next argument from @packed. False if there is none. */
bool fl_unpack_argument(const struct fl_packer *packer, struct fl_cursor *packed,
			struct fl_argument *argument);
void fl_packer_deinit(struct fl_packer *packer);

#endif
