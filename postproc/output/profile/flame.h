/* SPDX-License-Identifier: GPL-2.0 */
/* Flame graphs: as a file of their own, and as the data that web/flame.js draws. */
#ifndef FL_OUTPUT_PROFILE_FLAME_H
#define FL_OUTPUT_PROFILE_FLAME_H

#include "analysis/profile/flame.h"
#include "analysis/profile/profile.h"
#include "output/json.h"

/* One file that shows the graph without scripts, and zooms and searches with them. */
void fl_write_flame_svg(FILE *out, const struct fl_flame *flame, const struct fl_unit *unit,
			const char *title, const char *subtitle);

/* Add members to the object that is open in @json, which has `visible` set. web/flame.js describes
 * them. */
void fl_flame_to_json(struct fl_json *json, const struct fl_flame *flame,
		      const struct fl_unit *unit);

/* "#rrggbb". */
void fl_json_color(struct fl_json *json, const char *key, u32 color);

#endif
