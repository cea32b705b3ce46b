// SPDX-License-Identifier: GPL-2.0
#include "perfdata/sample.h"

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define TIME_FORMATS (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
/* Newer than some of the kernel headers that we are built with. */
#define FORMAT_LOST BIT(4)
#define BRANCH_COUNTERS BIT(19)

static const struct fl_perf_origin unknown_origin = { FL_NO_ID, FL_NO_ID, FL_NO_ID };

/* A sample and a trailer order these fields alike, though only a sample has an address. */
static bool read_origin(struct fl_cursor *cur, u64 fields, struct fl_perf_origin *origin)
{
	u32 reserved;

	return (!(fields & PERF_SAMPLE_TID) ||
		(fl_cursor_read(cur, &origin->pid) && fl_cursor_read(cur, &origin->tid))) &&
	       (!(fields & PERF_SAMPLE_TIME) || fl_cursor_read(cur, &origin->time)) &&
	       (!(fields & PERF_SAMPLE_ADDR) || fl_cursor_read(cur, &origin->address)) &&
	       fl_cursor_take(cur,
			      fl_perf_size_of(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID))) &&
	       (!(fields & PERF_SAMPLE_CPU) ||
		(fl_cursor_read(cur, &origin->cpu) && fl_cursor_read(cur, &reserved)));
}

struct fl_perf_origin fl_perf_read_trailer(const struct fl_perf_attrs *attrs, struct fl_cursor body)
{
	const struct fl_perf_event *event = fl_perf_event_of(attrs, body, false);
	struct fl_perf_origin origin = unknown_origin;
	u64 fields = event && event->attr.sample_id_all ? event->attr.sample_type & TRAILER_FIELDS :
							  0;

	if (fl_cursor_take(&body, fl_cursor_left(&body) - fl_perf_size_of(fields)))
		read_origin(&body, fields, &origin);
	if (origin.time == UINT64_MAX)
		origin.time = 0;
	return origin;
}

/* A record is under 64 KiB, so the bound on @count only keeps the product from wrapping. */
static bool split_array(struct fl_cursor *cur, u64 count, size_t size, struct fl_cursor *array)
{
	return count <= UINT16_MAX && fl_cursor_split(cur, count * size, array);
}

static bool read_counts(struct fl_cursor *cur, u64 format, struct fl_perf_sample *sample)
{
	size_t times = fl_perf_size_of(format & TIME_FORMATS);
	size_t each = sizeof(u64) + fl_perf_size_of(format & (PERF_FORMAT_ID | FORMAT_LOST));
	u64 count;

	if (!(format & PERF_FORMAT_GROUP))
		return fl_cursor_split(cur, each + times, &sample->counts);
	return fl_cursor_read(cur, &count) && fl_cursor_take(cur, times) &&
	       split_array(cur, count, each, &sample->counts);
}

bool fl_perf_next_count(struct fl_perf_sample *sample, u64 *id, u64 *count)
{
	u64 format = sample->event->attr.read_format;
	u64 between = format & PERF_FORMAT_GROUP ? 0 : format & TIME_FORMATS;
	struct fl_cursor *cur = &sample->counts;

	return (format & PERF_FORMAT_ID) && fl_cursor_read(cur, count) &&
	       fl_cursor_take(cur, fl_perf_size_of(between)) && fl_cursor_read(cur, id) &&
	       fl_cursor_take(cur, fl_perf_size_of(format & FORMAT_LOST));
}

static bool read_chain(struct fl_cursor *cur, struct fl_perf_sample *sample)
{
	u64 count;

	return fl_cursor_read(cur, &count) && split_array(cur, count, sizeof(u64), &sample->chain);
}

static bool read_raw(struct fl_cursor *cur, struct fl_perf_sample *sample)
{
	u32 size;

	return fl_cursor_read(cur, &size) && fl_cursor_split(cur, size, &sample->raw);
}

static bool read_branches(struct fl_cursor *cur, u64 type, struct fl_perf_sample *sample)
{
	u64 count;

	return fl_cursor_read(cur, &count) &&
	       fl_cursor_take(cur, fl_perf_size_of(type & PERF_SAMPLE_BRANCH_HW_INDEX)) &&
	       split_array(cur, count, sizeof(struct perf_branch_entry), &sample->branches) &&
	       fl_cursor_take(cur, count * fl_perf_size_of(type & BRANCH_COUNTERS));
}

static bool read_registers(struct fl_cursor *cur, u64 mask, struct fl_perf_sample *sample)
{
	return fl_cursor_read(cur, &sample->abi) &&
	       (!sample->abi || fl_cursor_split(cur, fl_perf_size_of(mask), &sample->registers));
}

/* The room that was asked for, and then how much of it the kernel could fill. */
static bool read_stack(struct fl_cursor *cur, struct fl_perf_sample *sample)
{
	struct fl_cursor room;
	u64 size;

	return fl_cursor_read(cur, &size) &&
	       (!size || (fl_cursor_split(cur, size, &room) && fl_cursor_read(cur, &size) &&
			  fl_cursor_split(&room, size, &sample->stack)));
}

bool fl_perf_read_sample(const struct fl_perf_attrs *attrs, u16 misc, struct fl_cursor body,
			 struct fl_perf_sample *sample)
{
	struct fl_perf_event *event = fl_perf_event_of(attrs, body, true);
	const struct perf_event_attr *attr;
	u64 fields;

	if (!event)
		return false;
	attr = &event->attr;
	fields = attr->sample_type;
	*sample = (struct fl_perf_sample){ .event = event,
					   .misc = misc,
					   .origin = unknown_origin,
					   .period = attr->freq ? 1 : attr->sample_period };
	return fl_cursor_take(&body, fl_perf_size_of(fields & PERF_SAMPLE_IDENTIFIER)) &&
	       (!(fields & PERF_SAMPLE_IP) || fl_cursor_read(&body, &sample->ip)) &&
	       read_origin(&body, fields, &sample->origin) &&
	       (!(fields & PERF_SAMPLE_PERIOD) || fl_cursor_read(&body, &sample->period)) &&
	       (!(fields & PERF_SAMPLE_READ) || read_counts(&body, attr->read_format, sample)) &&
	       (!(fields & PERF_SAMPLE_CALLCHAIN) || read_chain(&body, sample)) &&
	       (!(fields & PERF_SAMPLE_RAW) || read_raw(&body, sample)) &&
	       (!(fields & PERF_SAMPLE_BRANCH_STACK) ||
		read_branches(&body, attr->branch_sample_type, sample)) &&
	       (!(fields & PERF_SAMPLE_REGS_USER) ||
		read_registers(&body, attr->sample_regs_user, sample)) &&
	       (!(fields & PERF_SAMPLE_STACK_USER) || read_stack(&body, sample));
}

bool fl_perf_thread_state(const struct fl_perf_sample *sample, struct fl_thread_state *state)
{
	/* In the order of enum perf_event_x86_regs, with the flags and segments after IP. */
	enum { NONE = FL_REGISTER_COUNT };
	static const u8 order[] = { FL_REG_AX,	FL_REG_BX,  FL_REG_CX,	FL_REG_DX,  FL_REG_SI,
				    FL_REG_DI,	FL_REG_BP,  FL_REG_SP,	FL_REG_IP,  NONE,
				    NONE,	NONE,	    NONE,	NONE,	    NONE,
				    NONE,	FL_REG_R8,  FL_REG_R9,	FL_REG_R10, FL_REG_R11,
				    FL_REG_R12, FL_REG_R13, FL_REG_R14, FL_REG_R15 };
	const u32 needed = BIT(FL_REG_IP) | BIT(FL_REG_SP);
	struct fl_cursor registers = sample->registers;
	u64 value;

	*state = (struct fl_thread_state){ .is_32bit = sample->abi == PERF_SAMPLE_REGS_ABI_32,
					   .stack = sample->stack.next,
					   .stack_size = fl_cursor_left(&sample->stack) };
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if ((sample->event->attr.sample_regs_user >> i & 1) &&
		    fl_cursor_read(&registers, &value) && order[i] != NONE)
			fl_set_register(state, order[i], value);
	}
	state->stack_address = state->registers[FL_REG_SP];
	return (state->known & needed) == needed;
}
