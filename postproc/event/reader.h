/* SPDX-License-Identifier: GPL-2.0 */
/* The interface that every input format implements. */
#ifndef FL_EVENT_READER_H
#define FL_EVENT_READER_H

#include "base/error.h"
#include "event/event.h"

/* What an input can hold, so that a view can say what is missing. */
enum fl_content {
	FL_HAS_FAULTS = BIT(0), /* and execs and waits: it is one of our dumps */
	FL_HAS_SAMPLES = BIT(1),
	FL_HAS_CALLS = BIT(2),
	FL_HAS_BRANCHES = BIT(3),
	FL_HAS_TIME = BIT(4),
	FL_HAS_OPERATIONS = BIT(5), /* forks, exits, mapping calls and CPU times */
	FL_HAS_USER_STACKS = BIT(6),
	FL_HAS_ALL_STACKS = BIT(7), /* no fault was passed over */
	FL_HAS_READS = BIT(8),
	FL_HAS_CAUSES = BIT(9), /* what faults found, and the work that they did */
	FL_HAS_CGROUPS = BIT(10),
	FL_HAS_MARKS = BIT(11), /* a mark would have been recorded, had one been made */
};

/* time_ns = (tsc - start) * mult >> shift, in 128 bits. */
struct fl_tsc_clock {
	u64 start;
	u64 mult; /* 0 if the input's clock is not the TSC */
	u32 shift;
};

/* 0 for what came before the clock's start. */
static inline u64 fl_tsc_to_ns(const struct fl_tsc_clock *clock, u64 tsc)
{
	unsigned __int128 ns;

	if (tsc <= clock->start)
		return 0;
	ns = (unsigned __int128)(tsc - clock->start) * clock->mult >> clock->shift;
	return FL_MIN(ns, (unsigned __int128)INT64_MAX);
}

/* A named figure about an input, for `check`. */
struct fl_counter {
	const char *name;
	u64 value;
};

/* What is known of an input as a whole. Strings are interned, and NULL if unknown. */
struct fl_recording {
	struct fl_context *context;
	const char *name; /* the file, as the user gave it */
	const char *format; /* "faultline", "perf.data", "folded stacks"... */
	u32 content;
	const char *host;
	const char *kernel;
	const char *command;
	const char *hook; /* "direct" or "kretprobe" */
	const char *hook_note; /* why the fallback was used */
	const char *clock; /* "tsc" or "monotonic" */
	const char *clock_note; /* how well a merged trace's clock agrees; set at FL_END */
	const char *trigger; /* what made the flight recorder write it */
	const char *sample_unit; /* "samples", or the event whose period is the weight */
	u32 sample_decimals; /* for fractional counts: a weight of 1 is 10^-this of the unit */
	u32 sample_hz;
	u32 cpu_count;
	u64 start_realtime_ns; /* since the epoch; 0 if unknown */
	u64 start_monotonic_ns; /* 0 if unknown */
	u64 stext; /* 0 if unknown */
	struct fl_tsc_clock tsc;
	const char
		*settings; /* NAME=VALUE strings, each with its NUL; see fl_recording_setting() */
	size_t settings_size;

	/* The rest is final only once the reader has returned FL_END. */
	u64 duration_ns; /* or FL_UNKNOWN */
	u64 lost_events; /* dropped by a full ring, overwritten, or missed by a probe */
	u64 overwritten_events; /* the part of @lost_events that overwrite mode gave up */
	u64 dropped_events; /* the part that found a ring full */
	u64 missed_events; /* the part that a probe missed */
	u64 untraced_tasks; /* the module's task table was full */
	u64 unnamed_files; /* the module's file table was full */
	u64 overlong_paths; /* files whose path was too long for the module to keep */
	/* What switched a hook off, so that events are missing which no count includes; or NULL. */
	const char *silenced;
	u64 damage; /* parts skipped as cut, corrupt or unreadable */
	struct fl_error first_damage;
	const struct fl_counter *counters;
	size_t counter_count;

	struct fl_leaves *leaves; /* NULL if the input has no faults */
	/* See fl_locate(). May be NULL. */
	struct fl_location (*locate)(struct fl_recording *recording, const struct fl_code *code);
	/* See fl_name_stack(). May be NULL. */
	const struct fl_named_stack *(*name_stack)(struct fl_recording *recording,
						   const struct fl_user_stack *stack);
};

/* The value of one of the recorder's notes, or NULL. It lasts as long as the context. */
const char *fl_recording_setting(const struct fl_recording *recording, const char *name);

/* Name a stack of @recording's. The work is done once. NULL if @stack is. */
const struct fl_named_stack *fl_name_stack(struct fl_recording *recording,
					   const struct fl_user_stack *stack);

/* Name an instruction. Without a symbol, the function is a placeholder that shows the offset. */
struct fl_location fl_locate(struct fl_recording *recording, const struct fl_code *code);
struct fl_location fl_locate_unknown(struct fl_context *context, const struct fl_code *code);

/* Count a part that had to be skipped. The first few are also printed, as warnings. */
void fl_note_damage(struct fl_recording *recording, const struct fl_error *what);

struct fl_window {
	u64 from_ns;
	u64 until_ns;
};

/* What a pass needs. It lets a reader skip work; the reader may still yield more. */
struct fl_demand {
	u32 types; /* BIT(enum fl_event_type) */
	const struct fl_window *windows; /* for branches; sorted and disjoint; NULL for all */
	size_t window_count;
	/* If @until_ns is not 0: the pass needs only what began in this range, and its parts. */
	struct fl_window range;
	bool exhaustive; /* also the jumps that change no stack, and every counter */
};

/* Is any of [@from_ns, @until_ns] in a window? */
bool fl_demand_meets(const struct fl_demand *demand, u64 from_ns, u64 until_ns);

struct fl_reader;

struct fl_reader_ops {
	/*
	 * Begin a pass at the first event, resetting what the recording has counted. It comes
	 * before the first next(), and may come again at any point. @demand outlives the pass.
	 */
	enum fl_status (*start)(struct fl_reader *reader, const struct fl_demand *demand,
				struct fl_error *err);
	/*
	 * Fetch the next event in time order. It, its task and its stack last until the next call.
	 * Damage that can be stepped over goes to fl_note_damage(), and is not a failure.
	 *
	 * FL_OK   *@event is set.
	 * FL_END  No events are left.
	 * other   @err says where and why. Earlier events remain good.
	 */
	enum fl_status (*next)(struct fl_reader *reader, const struct fl_event **event,
			       struct fl_error *err);
	void (*destroy)(struct fl_reader *reader);
};

/* The options in struct fl_read_options. */
enum fl_read_option {
	FL_USES_SYMFS = BIT(0),
	FL_USES_KALLSYMS = BIT(1),
	FL_USES_EVENT = BIT(2),
	FL_USES_IMAGE = BIT(3),
	FL_USES_THREADS = BIT(4),
	FL_USES_LIBIPT_ONLY = BIT(5),
};

/* Each format embeds this in its own state. One thread at a time. */
struct fl_reader {
	const struct fl_reader_ops *ops;
	struct fl_recording recording;
	u32 uses; /* the options that it heeds for this file; set when it is created */
};

/* The command-line options that readers heed. */
struct fl_read_options {
	const char *symfs;
	const char *kallsyms;
	const char *event; /* which event type to take from samples */
	const char *const *images; /* FILE@ADDRESS, for raw PT */
	size_t image_count;
	unsigned int threads; /* for decoding PT; 0 is one a CPU */
	bool escaped_rust; /* in text, leave Rust's names as perf printed them */
	bool libipt_only; /* have libipt read all PT packets, however ordinary */
};

#endif
