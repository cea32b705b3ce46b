/* SPDX-License-Identifier: GPL-2.0 */
/* The records that have a full time: what their decoders share with each other and with page.c. */
#ifndef FL_DUMP_PAGE_EVENTS_H
#define FL_DUMP_PAGE_EVENTS_H

#include "dump/page.h"

/* The kernel's own limit, which keeps the sum of an offset and a length in range. */
#define FL_MAX_FILE_SIZE (1ULL << 63)

/*
 * Fill in the type and payload of decoder->event from @record, which covers one record of @type.
 * FL_END if that type is not known, and FL_E_CORRUPT if the record is malformed.
 */
enum fl_status fl_decode_event(struct fl_page_decoder *decoder, u8 type, struct fl_cursor *record);

/* Each fills in the payload, and is false if the record is malformed. */
bool fl_decode_fault(struct fl_page_decoder *decoder, struct fl_cursor *cur);
bool fl_decode_exec(struct fl_page_decoder *decoder, struct fl_cursor *cur);
bool fl_decode_operation(struct fl_page_decoder *decoder, struct fl_cursor *cur);

/* From an fl_operation_type. */
enum fl_op fl_op_of(u8 recorded_type);

static inline enum fl_access fl_access_of(u32 facts)
{
	if (facts & FL_FAULT_FETCH)
		return FL_ACCESS_EXECUTE;
	return facts & FL_FAULT_WRITE ? FL_ACCESS_WRITE : FL_ACCESS_READ;
}

static inline const struct fl_file *fl_page_file(const struct fl_page_decoder *decoder, u32 id)
{
	return id ? fl_map_get(decoder->context->files, id, 0) : NULL;
}

static inline const char *fl_page_name(const struct fl_page_decoder *decoder, const char *field,
				       size_t size)
{
	return fl_intern_field(decoder->context->recording->context, field, size);
}

/* Set the fields that are the same for every fault. */
static inline void fl_begin_fault_event(struct fl_op_event *op, u8 inside)
{
	op->type = FL_OP_FAULT;
	op->inside = inside;
	op->sampled = false;
	op->phase_count = 0;
	op->result = 0;
	op->phases = NULL;
	op->user_stack = NULL;
}

/* Read a structure that may have been cut short, or have grown. What is missing is zero. */
static inline void fl_read_growing(struct fl_cursor *cur, void *out, size_t known_size, size_t size)
{
	const void *bytes;

	size = FL_MIN(size, fl_cursor_left(cur));
	bytes = fl_cursor_take(cur, size);
	memset(out, 0, known_size);
	if (size)
		memcpy(out, bytes, FL_MIN(size, known_size));
}

/* A tail is whatever is left of its record. */
#define fl_read_tail(cur, tail) fl_read_growing(cur, tail, sizeof(*(tail)), SIZE_MAX)

static inline u64 fl_page_ns(const struct fl_page_decoder *decoder, u64 ticks)
{
	return fl_ticks_to_ns(&decoder->context->clock, ticks);
}

/* For a length of time, which is held to @most_ns. */
static inline u64 fl_page_span_ns(const struct fl_page_decoder *decoder, u64 ticks, u64 most_ns)
{
	u64 ns = fl_page_ns(decoder, decoder->context->clock.start + ticks);

	return FL_MIN(ns, most_ns);
}

static inline u64 fl_page_ns_within(const struct fl_page_decoder *decoder, u64 ticks,
				    const struct fl_interval *time)
{
	u64 ns = FL_MAX(fl_page_ns(decoder, ticks), time->start_ns);

	return FL_MIN(ns, time->start_ns + time->duration_ns);
}

/* Whatever rounding or another CPU's clock has done, the parts are made to add up. */
static FL_ALWAYS_INLINE struct fl_interval fl_page_interval(const struct fl_page_decoder *decoder,
							    u64 start, u64 end, u64 blocked,
							    u64 runnable)
{
	u64 end_ns = FL_MIN(fl_page_ns(decoder, end), decoder->event.time_ns);
	struct fl_interval time = { .start_ns = FL_MIN(fl_page_ns(decoder, start), end_ns) };

	time.duration_ns = end_ns - time.start_ns;
	time.blocked_ns = fl_page_span_ns(decoder, blocked, time.duration_ns);
	time.runnable_ns = fl_page_span_ns(decoder, runnable, time.duration_ns - time.blocked_ns);
	time.cpu_ns = time.duration_ns - time.blocked_ns - time.runnable_ns;
	return time;
}

#endif
