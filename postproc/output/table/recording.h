/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of an input as a whole, for `check` and the report. */
#ifndef FL_OUTPUT_TABLE_RECORDING_H
#define FL_OUTPUT_TABLE_RECORDING_H

#include "event/reader.h"
#include "output/table/table.h"

/* Write its facts as members of the object that is open. */
void fl_json_recording(struct fl_json *json, const struct fl_recording *recording);

struct fl_check {
	const struct fl_recording *recording;
	u64 events[FL_EVENT_TYPE_COUNT];
};

void fl_write_checks(FILE *out, enum fl_table_format format, const struct fl_check *checks,
		     size_t count);

#endif
