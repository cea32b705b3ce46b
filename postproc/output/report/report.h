/* SPDX-License-Identifier: GPL-2.0 */
/* The report: text, one JSON object, or one CSV table. */
#ifndef FL_OUTPUT_REPORT_REPORT_H
#define FL_OUTPUT_REPORT_REPORT_H

#include "analysis/advice/findings.h"
#include "analysis/latency/coverage.h"
#include "output/table/rows.h"

struct fl_report {
	const struct fl_coverage *coverage;
	const struct fl_summary *summary;
	const struct fl_findings *findings;
	const struct fl_groups *groups; /* those that --by asked for, or NULL */
	const char *arguments; /* as for fl_findings_init() */
	const char *filters; /* the same, without the files */
	u64 top; /* rows in each list */
	bool has_costs; /* the recordings have CPU times, and no filter has made them beside the
			   point */
	bool by_host;
	u64 top_hosts; /* 0 for all */
};

void fl_write_report_text(FILE *out, const struct fl_report *report);
void fl_write_report_json(FILE *out, const struct fl_report *report);
void fl_write_report_csv(FILE *out, const struct fl_report *report);

/* As the member "findings" of the object that is open. */
void fl_json_findings(struct fl_json *json, const struct fl_findings *findings);

/* For the files of this folder. */
void fl_write_report_heading(FILE *out, const struct fl_report *report);
void fl_write_report_totals(FILE *out, const struct fl_report *report);
/* Each section that was marked, with its faults, though it had none. */
void fl_write_sections(const struct fl_destination *to, const struct fl_summary *summary);

#endif
