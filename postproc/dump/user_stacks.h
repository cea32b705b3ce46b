/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording's user stacks, each kept once. They form a tree with the threads' entry points at
 * its top, and a stack's id is the number of its leaf's node.
 */
#ifndef FL_DUMP_USER_STACKS_H
#define FL_DUMP_USER_STACKS_H

#include <faultline/stacks.h>

#include "base/buf.h"
#include "base/cursor.h"
#include "event/event.h"

/* Besides a file's id, a place's origin can be one of these. */
#define FL_ORIGIN_UNKNOWN 0
#define FL_ORIGIN_VDSO 0x7fffffffU
#define FL_ORIGIN_JIT 0x80000000U /* plus the pid */

/* An instruction, as a dump stores it. */
struct fl_user_place {
	u32 origin;
	u64 offset; /* in the file or the vDSO; for the other origins, the address */
};

/* The process whose JIT code it is, or 0. */
static inline s32 fl_user_place_pid(struct fl_user_place place)
{
	return place.origin >= FL_ORIGIN_JIT ? (s32)(place.origin - FL_ORIGIN_JIT) : 0;
}

struct fl_stack_node {
	struct fl_user_place place;
	u32 parent;
	u32 depth;
	const struct fl_user_stack *stack; /* made when it is first asked for */
};

/* What identifies the record that a stack was taken for. */
struct fl_stack_subject_key {
	u64 start;
	s32 tid;
	u8 subject; /* enum fl_stack_subject */
	u8 reason; /* enum fl_stack_reason; no part of the key */
};

struct fl_taken_stack {
	struct fl_stack_subject_key key;
	u32 id;
};

struct fl_user_stacks {
	struct fl_context *context;
	const struct fl_map *files; /* struct fl_file, by id */
	struct fl_file vdso;
	FL_VEC(struct fl_stack_node) nodes; /* by id */
	struct fl_map children; /* ids, by parent and place */
	FL_VEC(u32) latest; /* the nodes of the stack that was added last, from the top */
	struct fl_arena storage;
	u64 frames_made;

	/* Only for pages that are as the module wrote them, where no record has a stack's id. */
	FL_VEC(struct fl_taken_stack) taken;
	size_t taken_sorted;
};

void fl_user_stacks_init(struct fl_user_stacks *stacks, struct fl_context *context,
			 const struct fl_map *files);
void fl_user_stacks_deinit(struct fl_user_stacks *stacks);

/* @pid is that of the process, and counts only for a frame with no file, which is JIT code. */
struct fl_user_place fl_user_place_of(const struct fl_code *code, s32 pid);
/* The reverse, but for the pid. */
struct fl_code fl_user_stacks_code(const struct fl_user_stacks *stacks, struct fl_user_place place);

/* The id of this stack, whose leaf is first; 0 if it is empty or there are too many. */
u32 fl_user_stacks_add(struct fl_user_stacks *stacks, const struct fl_user_place *places, u32 depth,
		       bool cut);
/* NULL if @id is no stack's. */
const struct fl_user_stack *fl_user_stacks_get(struct fl_user_stacks *stacks, u32 id);

/* FL_STREAM_USER_STACKS. Reading needs an empty table, and stops at what is malformed. */
void fl_user_stacks_write(const struct fl_user_stacks *stacks, struct fl_buf *stream);
void fl_user_stacks_read(struct fl_user_stacks *stacks, const struct fl_buf *stream);

/*
 * The entry of @stacks->taken for @record, which is the thread @tid's; or NULL. @full_time is as
 * for fl_brief_end().
 */
const struct fl_taken_stack *fl_user_stacks_taken(struct fl_user_stacks *stacks, s32 tid,
						  struct fl_cursor record, u64 full_time);

/*
 * For the page decoder: give @event its user stack, if it has one. @record is all of the record
 * that it came from, and @id the FL_REC_STACK_ID that came directly before, or zeros.
 */
void fl_attach_user_stack(struct fl_user_stacks *stacks, struct fl_rec_stack_id id,
			  struct fl_cursor record, u64 full_time, struct fl_event *event);

#endif
