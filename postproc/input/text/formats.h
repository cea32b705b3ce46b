/* SPDX-License-Identifier: GPL-2.0 */
/* Other tools' text, as one row for the table of formats. */
#ifndef FL_INPUT_TEXT_FORMATS_H
#define FL_INPUT_TEXT_FORMATS_H

#include "input/open.h"

extern const struct fl_format fl_format_text;
/* The formats behind it, and then NULL. */
extern const struct fl_format *const fl_text_formats[];

#endif
