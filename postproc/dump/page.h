/* SPDX-License-Identifier: GPL-2.0 */
/* Turning a ring page's records into events. */
#ifndef FL_DUMP_PAGE_H
#define FL_DUMP_PAGE_H

#include <faultline/dump.h>

#include "base/cursor.h"
#include "base/map.h"
#include "dump/user_stacks.h"
#include "event/reader.h"

/* What follows from a mapping's flags. */
struct fl_mapping_class {
	bool known;
	u8 flags;
	u8 region;
	u8 advice; /* of one mapping; see struct fl_mapping_tail */
	u8 kinds[4]; /* of a brief fault, by its FL_FAULT_PRESENT and FL_FAULT_WRITE */
} __attribute__((aligned(8)));

/* What the decoders of one recording share. The caller sets the fields down to @user_stacks. */
struct fl_page_context {
	struct fl_recording *recording;
	struct fl_tsc_clock clock; /* whichever clock it really is */
	const struct fl_map *files; /* struct fl_file, by id */
	u32 types; /* as in struct fl_demand: other events may be skipped */
	struct fl_user_stacks *user_stacks; /* NULL if there are none, or none are wanted */

	u64 latest_skipped; /* the time of the latest event that was skipped, in ticks; or 0 */
	struct fl_mapping_class classes[UINT8_MAX + 1]; /* by flags, as they are met */
};

/* Kernel addresses as a record holds them, leaf first. They last as long as its page. */
struct fl_raw_stack {
	const void *frames;
	u16 depth;
};

static inline u64 fl_raw_frame(const struct fl_raw_stack *stack, u16 index)
{
	s32 low_half;

	memcpy(&low_half, (const u8 *)stack->frames + index * sizeof(low_half), sizeof(low_half));
	return (u64)(s64)low_half;
}

struct fl_tsc_clock fl_clock_of(const struct fl_info *info);

/* No sum of two times overflows. */
#define FL_MAX_NS (1ULL << 62)

static inline unsigned __int128 fl_scale_ticks(const struct fl_tsc_clock *clock, u64 ticks)
{
	return (unsigned __int128)ticks * clock->mult >> 32;
}

/* Times before the start are 0, and absurd ones are FL_MAX_NS. */
static inline u64 fl_ticks_to_ns(const struct fl_tsc_clock *clock, u64 ticks)
{
	unsigned __int128 ns = fl_scale_ticks(clock, ticks - clock->start);

	if (unlikely(ticks < clock->start))
		return 0;
	return likely(ns < FL_MAX_NS) ? (u64)ns : FL_MAX_NS;
}

struct fl_page_mapping {
	struct fl_mapping_class class;
	const struct fl_file *file;
	u64 base;
	u64 offset;
};

/* The caller sets @context. Other fields start as zero. */
struct fl_page_decoder {
	struct fl_page_context *context;
	struct fl_event event;
	struct fl_task task;
	u32 events_seen; /* in this page, those of unknown types too */
	/* Nothing is named here: the event's kernel stacks and function are left for the caller. */
	struct fl_raw_stack kernel_stack; /* of a wait or a sample */
	struct fl_raw_stack waker_stack; /* of a wait */
	u64 function; /* of a call */

	struct fl_cursor records;
	const struct fl_op_work *no_work; /* all zeros, or NULL if work was not recorded */
	struct fl_rec_stack_id stack_id; /* of the next event; or zeros */
	u32 page_cpu;
	u64 full_time;
	u64 plain_ticks; /* fewer than this come to less than FL_MAX_NS */
	bool holds_brief; /* @event is still that of a brief fault */
	bool after_stack; /* a stack, or its id, has come since the last brief fault */
	bool has_task;
	bool task_was_shown;
	char comm_field[FL_COMM_SIZE];
	const char *comm; /* that, interned; or NULL */
	u32 cgroup_id;
	const char *cgroup; /* of the latest task that had one */
	u32 file_id;
	const struct fl_file *file; /* of the latest mapping that had one */
	struct fl_page_mapping places[FL_PLACES];
	struct fl_page_mapping codes[FL_CODES];

	/* What @event points at. */
	struct fl_op_work work;
	struct fl_phase_span phases[FL_MAX_PHASES];
	char text[FL_PATH_MAX + sizeof("...")]; /* a path, or arguments */
	char interpreter[256];
};

/* Take the next page from @pages, and give its header. After a failure, @pages is of no use. */
enum fl_status fl_page_begin(struct fl_page_decoder *decoder, struct fl_cursor *pages,
			     struct fl_page *header, struct fl_error *err);

/*
 * FL_OK         decoder->event is the page's next.
 * FL_END        The page has no more.
 * FL_E_CORRUPT  The rest of the page is given up.
 */
enum fl_status fl_page_next(struct fl_page_decoder *decoder, struct fl_error *err);

#endif
