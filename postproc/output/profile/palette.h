/* SPDX-License-Identifier: GPL-2.0 */
/* Colours, as 0xRRGGBB. All of them can carry dark text, on a light page or a dark one. */
#ifndef FL_OUTPUT_PROFILE_PALETTE_H
#define FL_OUTPUT_PROFILE_PALETTE_H

#include "analysis/profile/flame.h"
#include "event/event.h"

u32 fl_kind_color(enum fl_kind kind);

/* The hue says what sort of frame it is, and the shade, which its name fixes, parts neighbours. */
u32 fl_frame_color(const struct fl_flame *flame, const struct fl_flame_frame *frame);

struct fl_swatch {
	const char *meaning;
	u32 color;
};

#define FL_MAX_SWATCHES (FL_KIND_COUNT + 8)

/* What the colours in @flame mean. Gives how many there are. */
size_t fl_flame_legend(const struct fl_flame *flame, struct fl_swatch legend[FL_MAX_SWATCHES]);

#endif
