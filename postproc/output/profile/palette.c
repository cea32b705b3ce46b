// SPDX-License-Identifier: GPL-2.0
#include "output/profile/palette.h"

#include <math.h>

#include "analysis/profile/frame_names.h"
#include "base/map.h"

#define WHITE 0xffffff
#define GREW 0xf0594f
#define UNCHANGED 0xe6e6e6
#define SHRANK 0x4f97e8

/* The kinds come first, with their own numbers. */
enum hue {
	HUE_KERNEL = FL_KIND_COUNT,
	HUE_USER,
	HUE_JIT,
	HUE_UNKNOWN,
	HUE_REASON,
	HUE_GROUP,
	HUES
};

_Static_assert(HUES <= FL_MAX_SWATCHES, "a legend can hold every hue");

/* Kinds that wait for a device or another task are warm; the rest are cool. */
static const struct fl_swatch hues[HUES] = {
	[FL_KIND_INVALID] = { .color = 0xe8606d },  [FL_KIND_UFFD] = { .color = 0xc27fdd },
	[FL_KIND_SWAP] = { .color = 0xe877b0 },	    [FL_KIND_NUMA] = { .color = 0xa9bb4f },
	[FL_KIND_HUGE] = { .color = 0x3aab9b },	    [FL_KIND_FILE_IO] = { .color = 0xf2854b },
	[FL_KIND_FILE_COW] = { .color = 0x9a94e8 }, [FL_KIND_COW] = { .color = 0xdfba45 },
	[FL_KIND_SHMEM] = { .color = 0xbd9a76 },    [FL_KIND_FILE_WRITE] = { .color = 0x55c2d9 },
	[FL_KIND_FILE] = { .color = 0x5c9fe0 },	    [FL_KIND_ANON] = { .color = 0x66bd7e },
	[FL_KIND_OTHER] = { .color = 0x9aa3ad },    [HUE_KERNEL] = { "kernel", 0xf29a4b },
	[HUE_USER] = { "other code", 0xe9c64f },    [HUE_JIT] = { "JIT", 0x77c46f },
	[HUE_UNKNOWN] = { "no symbol", 0xc4b5a3 },  [HUE_REASON] = { "wait reason", 0x6fa8e6 },
	[HUE_GROUP] = { "not code", 0xb4bfcc },
};

u32 fl_kind_color(enum fl_kind kind)
{
	return hues[kind].color;
}

static unsigned int hue_of(const struct fl_function *function)
{
	if (!function)
		return HUE_GROUP;
	if (fl_frame_kind(function) != FL_KIND_COUNT)
		return fl_frame_kind(function);
	if (function->flags & FL_FUNCTION_LABEL)
		return fl_frame_is(function, FL_NAMES_REASON) ? HUE_REASON : HUE_GROUP;
	if (function->flags & FL_FUNCTION_UNKNOWN)
		return HUE_UNKNOWN;
	if (function->flags & FL_FUNCTION_KERNEL)
		return HUE_KERNEL;
	return function->flags & FL_FUNCTION_JIT ? HUE_JIT : HUE_USER;
}

static u32 blend(u32 from, u32 to, double share)
{
	u32 color = 0;

	for (int shift = 0; shift < 24; shift += 8) {
		double level = (from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share;

		color |= (u32)lround(level) << shift;
	}
	return color;
}

u32 fl_frame_color(const struct fl_flame *flame, const struct fl_flame_frame *frame)
{
	double change;

	if (!flame->compares)
		return blend(hues[hue_of(frame->function)].color, WHITE,
			     fl_hash_bytes(frame->label, strlen(frame->label)) % 8 * 0.05);
	if (frame->total == frame->old_total)
		return UNCHANGED;
	change = ((double)frame->total - frame->old_total) / FL_MAX(frame->total, frame->old_total);
	return blend(UNCHANGED, change > 0 ? GREW : SHRANK, fabs(change));
}

size_t fl_flame_legend(const struct fl_flame *flame, struct fl_swatch legend[FL_MAX_SWATCHES])
{
	bool used[HUES] = {};
	size_t count = 0;

	if (flame->compares) {
		legend[count++] = (struct fl_swatch){ "grew", GREW };
		legend[count++] = (struct fl_swatch){ "the same", UNCHANGED };
		legend[count++] = (struct fl_swatch){ "shrank", SHRANK };
		return count;
	}
	fl_vec_for_each(frame, &flame->frames)
		used[hue_of(frame->function)] = true;
	for (unsigned int hue = 0; hue < HUES; hue++)
		if (used[hue])
			legend[count++] = (struct fl_swatch){ hues[hue].meaning ?:
										  fl_kind_name(hue),
							      hues[hue].color };
	return count;
}
