/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Differences of time, in two columns. A time's scale is its sign, its bit length and its second
 * bit, and compresses well. Its other bits are noise, which nothing would compress.
 */
#ifndef FL_DUMP_TIME_CODEC_H
#define FL_DUMP_TIME_CODEC_H

#include "base/buf.h"
#include "base/cursor.h"

static inline u64 fl_magnitude(s64 value)
{
	return value < 0 ? -(u64)value : (u64)value;
}

/* Gives the unit, in ticks, that it chose to count them in. */
u64 fl_times_write(const s64 *ticks, size_t count, struct fl_buf *scales, struct fl_buf *bits);

#define FL_TIME_BATCH 256

struct fl_time_reader {
	size_t count;
	u64 batch[FL_TIME_BATCH]; /* the next is the last of @count */
	bool malformed; /* it goes on giving numbers, which mean nothing */

	struct fl_cursor scales;
	struct fl_cursor bits;
	u64 bits_read;
	/* By scale: ticks = (noise & mask) * unit + least. */
	struct fl_time_scale {
		u64 mask;
		u64 unit;
		u64 least;
		u64 width;
	} table[UINT8_MAX + 1];
};

/* False if the columns are malformed. */
bool fl_time_reader_init(struct fl_time_reader *reader, u64 unit, const struct fl_cursor *scales,
			 const struct fl_cursor *bits);
void fl_time_reader_refill(struct fl_time_reader *reader);

/* A negative time is given in two's complement. */
static inline u64 fl_time_read(struct fl_time_reader *reader)
{
	if (unlikely(!reader->count))
		fl_time_reader_refill(reader);
	return reader->batch[--reader->count];
}

#endif
