/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as pprof's gzipped profile.proto. */
#ifndef FL_OUTPUT_EXPORT_PPROF_H
#define FL_OUTPUT_EXPORT_PPROF_H

#include <stdio.h>

#include "analysis/profile/profile.h"

/* @recording gives the time and duration; it may be NULL. The caller checks @out for errors. */
enum fl_status fl_write_pprof(FILE *out, const struct fl_profile *profile,
			      const struct fl_recording *recording, struct fl_error *err);

#endif
