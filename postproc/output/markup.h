/* SPDX-License-Identifier: GPL-2.0 */
/* What the SVG and the HTML page share: escaping, and the files of web/ built into the program. */
#ifndef FL_OUTPUT_MARKUP_H
#define FL_OUTPUT_MARKUP_H

#include <stdio.h>

/* Write any bytes as the text of an element or of a quoted attribute. */
void fl_markup_text(FILE *out, const char *text);

/*
 * Copy the file web/@name to @out. Unless @fill is NULL, "{{FILE}}" in it stands for that file of
 * web/, and "{{DATA}}" for what @fill writes.
 */
void fl_write_template(FILE *out, const char *name, void (*fill)(void *argument), void *argument);

#endif
