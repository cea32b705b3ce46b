// SPDX-License-Identifier: GPL-2.0
#include "dump/time_codec.h"

#define SCALE_NEGATIVE 0x80
#define SCALE_VERBATIM 0x7f /* no scale: all 64 bits follow, in ticks */
/* What one load of a word holds, wherever in a byte it starts. */
#define MAX_NOISE_BITS 56
#define UNIT_VOTES 5
#define WITNESSES_A_VOTE 24

static u64 common_divisor(const s64 *ticks, size_t count)
{
	u64 unit = 0;

	for (size_t i = 0; i < count; i += count / WITNESSES_A_VOTE + 1) {
		for (u64 other = fl_magnitude(ticks[i]); other;) {
			u64 rest = unit % other;

			unit = other;
			other = rest;
		}
	}
	return unit ?: 1;
}

/* Many TSCs count in steps of tens of ticks. One odd time would hide that, so parts take a vote. */
static u64 likely_unit(const s64 *ticks, size_t count)
{
	const size_t part = count / UNIT_VOTES;
	u64 votes[UNIT_VOTES];

	if (part < WITNESSES_A_VOTE)
		return common_divisor(ticks, count);
	for (size_t i = 0; i < UNIT_VOTES; i++)
		votes[i] = common_divisor(ticks + i * part, part);
	qsort(votes, UNIT_VOTES, sizeof(*votes), fl_compare_u64);
	return votes[UNIT_VOTES / 2];
}

struct bit_writer {
	struct fl_buf *bytes;
	unsigned __int128 pending;
	unsigned int count;
};

static void write_bits(struct bit_writer *writer, u64 bits, unsigned int count)
{
	writer->pending |= (unsigned __int128)bits << writer->count;
	writer->count += count;
	if (writer->count < 64)
		return;
	fl_buf_add(writer->bytes, &writer->pending, sizeof(u64));
	writer->pending >>= 64;
	writer->count -= 64;
}

u64 fl_times_write(const s64 *ticks, size_t count, struct fl_buf *scales, struct fl_buf *bits)
{
	const u64 unit = likely_unit(ticks, count);
	struct bit_writer writer = { bits };

	for (; count; count--, ticks++) {
		u64 units = fl_magnitude(*ticks) / unit;
		unsigned int noise = 62 - __builtin_clzll(units | 2);

		if (fl_magnitude(*ticks) % unit || noise > MAX_NOISE_BITS) {
			fl_buf_add_byte(scales, SCALE_VERBATIM);
			write_bits(&writer, *ticks, 64);
			continue;
		}
		fl_buf_add_byte(scales,
				2 * noise + (units >> noise) + (*ticks < 0 ? SCALE_NEGATIVE : 0));
		write_bits(&writer, units & ((1ULL << noise) - 1), noise);
	}
	/* With zeros to spare, so that a reader can always load whole words. */
	fl_buf_add(bits, &writer.pending, sizeof(writer.pending));
	return unit;
}

bool fl_time_reader_init(struct fl_time_reader *reader, u64 unit, const struct fl_cursor *scales,
			 const struct fl_cursor *bits)
{
	*reader = (struct fl_time_reader){ .scales = *scales, .bits = *bits };
	for (unsigned int scale = 0; scale < ARRAY_SIZE(reader->table); scale++) {
		unsigned int length = scale & ~SCALE_NEGATIVE, noise = FL_MAX(length / 2, 1U) - 1;
		u64 signed_unit = scale & SCALE_NEGATIVE ? -unit : unit;

		reader->table[scale] = (struct fl_time_scale){
			.mask = (1ULL << noise) - 1,
			.unit = signed_unit,
			.least = ((u64)(length - 2 * noise) << noise) * signed_unit,
			.width = noise,
		};
	}
	return fl_cursor_left(bits) >= sizeof(u64);
}

/* Never from past the word at @last_word. */
static inline u64 bits_at(const u8 *bits, size_t last_word, u64 at)
{
	u64 word;

	memcpy(&word, bits + FL_MIN(at / 8, last_word), sizeof(word));
	return word >> at % 8;
}

/* A loop that does nothing else keeps its state in registers, and is several times as fast. */
static FL_ALWAYS_INLINE void read_batch(struct fl_time_reader *reader, size_t count,
					size_t last_word)
{
	const u8 *scales = fl_cursor_take(&reader->scales, count);
	const u8 *bits = reader->bits.next;
	u64 at = reader->bits_read;

#pragma GCC unroll 4
	for (size_t i = count; i--; scales++) {
		const struct fl_time_scale *scale = &reader->table[*scales];
		u64 noise = bits_at(bits, last_word, at), width = scale->width;

		if (likely(width <= MAX_NOISE_BITS)) {
			reader->batch[i] = (noise & scale->mask) * scale->unit + scale->least;
			at += width;
		} else {
			reader->batch[i] = (u32)noise | bits_at(bits, last_word, at + 32) << 32;
			reader->malformed |= *scales != SCALE_VERBATIM;
			at += 64;
		}
	}
	reader->bits_read = at;
}

void fl_time_reader_refill(struct fl_time_reader *reader)
{
	const size_t count = FL_MIN(fl_cursor_left(&reader->scales), FL_TIME_BATCH);
	const size_t last_word = fl_cursor_left(&reader->bits) - sizeof(u64);

	/* No time takes more than a word, so most batches cannot reach the end. */
	if (count == FL_TIME_BATCH && reader->bits_read / 8 + count * sizeof(u64) <= last_word)
		read_batch(reader, FL_TIME_BATCH, SIZE_MAX);
	else
		read_batch(reader, count, last_word);
	reader->count = count ?: 1;
	reader->malformed |= !count || reader->bits_read / 8 > last_word;
}
