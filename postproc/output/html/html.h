/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The HTML report: web/report.html with its styles and scripts, and the overview as JSON. Text
 * from a trace reaches the page only through that JSON, which the scripts never treat as markup.
 */
#ifndef FL_OUTPUT_HTML_HTML_H
#define FL_OUTPUT_HTML_HTML_H

#include <stdio.h>

#include "analysis/advice/findings.h"
#include "analysis/overview/overview.h"
#include "output/json.h"

struct fl_html_report {
	const struct fl_overview *overview;
	const struct fl_findings *findings;
	const char *arguments; /* the user's filters and files, with a space before each */
	const char *filters; /* the same without the files */
};

void fl_write_html(FILE *out, const struct fl_html_report *report);

/* Parts of the above. Each adds members to the object that is open. */
void fl_html_add_views(struct fl_json *json, const struct fl_views *views);
void fl_html_add_processes(struct fl_json *json, const struct fl_overview *overview);

#endif
