/* SPDX-License-Identifier: GPL-2.0 */
/* The report: one screen of text, one JSON object, or one CSV table. */
#ifndef FL_OUTPUT_REPORT_REPORT_H
#define FL_OUTPUT_REPORT_REPORT_H

#include <stdio.h>

#include "analysis/latency/coverage.h"
#include "analysis/advice/findings.h"

struct fl_report {
	const struct fl_coverage *coverage;
	const struct fl_summary *summary;
	const struct fl_findings *findings;
	const char *arguments; /* as for fl_findings_init() */
	const char *filters; /* the same, without the files */
	u64 top; /* how many files, programs and waits to list */
	bool by_host;
	u64 top_hosts; /* 0 for all */
};

void fl_write_report_text(FILE *out, const struct fl_report *report);
void fl_write_report_json(FILE *out, const struct fl_report *report);
void fl_write_report_csv(FILE *out, const struct fl_report *report);

#endif
