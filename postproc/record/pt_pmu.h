/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel says of this processor's Intel PT, and the settings that we choose from that. */
#ifndef FL_RECORD_PT_PMU_H
#define FL_RECORD_PT_PMU_H

#include "base/error.h"
#include "perfdata/format.h"

#define FL_PT_PMU_DIRECTORY "/sys/bus/event_source/devices/intel_pt"

struct fl_pt_pmu {
	u64 config; /* for the event */
	struct fl_perf_pt_info info; /* all that does not depend on the recording */
};

/* FL_E_UNSUPPORTED if there is no PT, or none that keeps time. */
enum fl_status fl_pt_pmu_read(const char *directory, struct fl_pt_pmu *pmu, struct fl_error *err);

#endif
