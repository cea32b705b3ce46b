/* SPDX-License-Identifier: GPL-2.0 */
/* What differs when text goes to a terminal: its width, and colour. */
#ifndef FL_OUTPUT_TERMINAL_H
#define FL_OUTPUT_TERMINAL_H

#include <stdio.h>

#include "base/buf.h"

enum fl_style { FL_PLAIN, FL_BOLD, FL_DIM, FL_RED, FL_GREEN, FL_YELLOW };

/* The escape code that starts @style; "" unless @out is a terminal and NO_COLOR is unset. */
const char *fl_style(FILE *out, enum fl_style style);

/* In columns. 0 if @out is not a terminal, and then nothing should be cut to fit. */
size_t fl_terminal_width(FILE *out);

/* The columns that @text takes. It has been through fl_text_visible(). */
size_t fl_text_width(const char *text);

/* Append @text, with "..." for its middle if it is wider than @width. Returns the width used. */
size_t fl_text_fit(struct fl_buf *out, const char *text, size_t width);

#endif
