/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's records, as opposed to the perf tool's, into a perf.data that is loading. */
#ifndef FL_PERFDATA_KERNEL_RECORDS_H
#define FL_PERFDATA_KERNEL_RECORDS_H

#include "perfdata/data.h"

/* Returns false if the record is malformed. Types that do not matter are passed over. */
bool fl_perf_read_kernel_record(struct fl_perf_data *data, struct fl_perf_record *record);

#endif
