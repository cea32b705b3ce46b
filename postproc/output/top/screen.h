/* SPDX-License-Identifier: GPL-2.0 */
/* The live view on a terminal, and its keys. */
#ifndef FL_OUTPUT_TOP_SCREEN_H
#define FL_OUTPUT_TOP_SCREEN_H

#include "output/top/printed.h"
#include "base/cursor.h"

struct fl_screen;

/* What a key asks of the screen's owner. */
enum fl_screen_request { FL_SCREEN_NOTHING, FL_SCREEN_SAVE, FL_SCREEN_QUIT };

/*
 * Take over the terminal. @target says what is being watched. NULL, with the terminal untouched,
 * if it is of a type that cannot show the view.
 */
struct fl_screen *fl_screen_create(FILE *in, FILE *out, const char *target,
				   const struct fl_top_choice *choice);
/* Put the terminal back as it was. @choice gets the grouping that was last shown. */
void fl_screen_destroy(struct fl_screen *screen, struct fl_top_choice *choice);

/* Show what fl_write_top_frame() wrote; after a pause, if there is one. */
void fl_screen_take_frame(struct fl_screen *screen, struct fl_cursor bytes);
/* Show @text, which can hold names from a trace, until the next key. */
void fl_screen_say(struct fl_screen *screen, enum fl_severity severity, const char *text);
/* Act on the keys that are waiting, and on a change of size. It never waits. */
enum fl_screen_request fl_screen_read_keys(struct fl_screen *screen);

#endif
