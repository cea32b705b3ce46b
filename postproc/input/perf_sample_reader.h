/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of one event in a perf.data, in order of time. */
#ifndef FL_INPUT_PERF_SAMPLE_READER_H
#define FL_INPUT_PERF_SAMPLE_READER_H

#include "perfdata/data.h"

/* It takes @data over, even if it fails. */
enum fl_status fl_perf_sample_reader_create(struct fl_perf_data *data,
					    const struct fl_read_options *options,
					    struct fl_reader **reader, struct fl_error *err);

#endif
