// SPDX-License-Identifier: GPL-2.0
#include "base/map.h"
#include "output/profile/flame.h"
#include "output/profile/palette.h"
#include "output/profile/weight.h"

void fl_json_color(struct fl_json *json, const char *key, u32 color)
{
	char text[16];

	snprintf(text, sizeof(text), "#%06x", color);
	fl_json_string(json, key, text);
}

/* Each distinct label and colour is written once, and the frames give its number. */
static void add_looks(struct fl_json *json, const struct fl_flame *flame)
{
	u32 *looks = fl_calloc(flame->frames.count, sizeof(*looks));
	struct fl_map known = {};

	fl_json_begin_array(json, "looks");
	for (size_t i = 0; i < flame->frames.count; i++) {
		const struct fl_flame_frame *frame = &flame->frames.items[i];
		u32 color = fl_frame_color(flame, frame);
		const u32 *same = fl_map_get(&known, (uintptr_t)frame->label, color);

		looks[i] = same ? *same : known.count;
		if (same)
			continue;
		fl_map_put(&known, (uintptr_t)frame->label, color, &looks[i]);
		fl_json_begin_array(json, NULL);
		fl_json_string(json, NULL, frame->label);
		fl_json_color(json, NULL, color);
		fl_json_end_array(json);
	}
	fl_json_end_array(json);
	fl_json_begin_array(json, "look");
	for (size_t i = 0; i < flame->frames.count; i++)
		fl_json_uint(json, NULL, looks[i]);
	fl_json_end_array(json);
	fl_map_deinit(&known);
	free(looks);
}

static void add_legend(struct fl_json *json, const struct fl_flame *flame)
{
	struct fl_swatch legend[FL_MAX_SWATCHES];
	size_t count = fl_flame_legend(flame, legend);

	fl_json_begin_array(json, "legend");
	for (size_t i = 0; i < count; i++) {
		fl_json_begin_array(json, NULL);
		fl_json_string(json, NULL, legend[i].meaning);
		fl_json_color(json, NULL, legend[i].color);
		fl_json_end_array(json);
	}
	fl_json_end_array(json);
}

void fl_flame_to_json(struct fl_json *json, const struct fl_flame *flame,
		      const struct fl_unit *unit)
{
	fl_json_string(json, "unit", unit->name);
	fl_json_bool(json, "merged", flame->merged);
	add_legend(json, flame);
	add_looks(json, flame);
	fl_json_begin_array(json, "depth");
	fl_vec_for_each(frame, &flame->frames)
		fl_json_uint(json, NULL, frame->depth);
	fl_json_end_array(json);
	fl_json_begin_array(json, "self");
	fl_vec_for_each(frame, &flame->frames)
		fl_json_literal(json, NULL, fl_format_weight(frame->self, unit).text);
	fl_json_end_array(json);
	if (!flame->compares)
		return;
	fl_json_begin_array(json, "old");
	fl_vec_for_each(frame, &flame->frames)
		fl_json_literal(json, NULL, fl_format_weight(frame->old_self, unit).text);
	fl_json_end_array(json);
}
