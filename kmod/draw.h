/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling intervals in proportion to their length. They are laid end to end, points are set along
 * that line at random distances, and an interval that has a point is drawn. It reads no clock and
 * knows no ring, so KUnit drives it.
 */
#ifndef FL_DRAW_H
#define FL_DRAW_H

#include <linux/minmax.h>
#include <linux/types.h>

/*
 * The period grows with the time sampled so far. A short job then has twice this many samples'
 * worth of accuracy, which puts five points of a share at over three standard deviations. A long
 * one soon pays only for the longest period.
 */
#define FL_DRAW_GROWTH 560

struct fl_draw {
	s64 left; /* until the next point */
	u64 period; /* the mean distance between points */
	u64 longest_period;
	u64 total; /* the time so far, roughly */
	u32 seed; /* never 0 */
};

static inline u32 fl_draw_random(struct fl_draw *draw)
{
	draw->seed ^= draw->seed << 13;
	draw->seed ^= draw->seed >> 17;
	draw->seed ^= draw->seed << 5;
	return draw->seed;
}

/* From half the period to one and a half: even, yet never in step with a loop. */
static inline u64 fl_draw_distance(struct fl_draw *draw)
{
	return draw->period / 2 + (draw->period * fl_draw_random(draw) >> 32);
}

/* Both periods are from 2 to 2^32. */
static inline void fl_draw_init(struct fl_draw *draw, u64 first_period, u64 longest_period,
				u32 seed)
{
	*draw = (struct fl_draw){
		.period = first_period,
		.longest_period = longest_period,
		.seed = seed | 1,
	};
	draw->left = fl_draw_distance(draw);
}

/* Count @duration towards the period's growth, though it is outside the draw. */
static inline void fl_draw_grow(struct fl_draw *draw, u64 duration)
{
	draw->total += duration;
	draw->period = clamp(draw->total / FL_DRAW_GROWTH, draw->period, draw->longest_period);
}

/* Add an interval that is shorter than the period. Gives its weight, which is mostly 0. */
static inline u64 fl_draw_add(struct fl_draw *draw, u64 duration)
{
	u64 weight = 0;

	for (draw->left -= duration; draw->left <= 0; draw->left += fl_draw_distance(draw)) {
		weight += draw->period;
		fl_draw_grow(draw, draw->period);
	}
	return weight;
}

#endif
