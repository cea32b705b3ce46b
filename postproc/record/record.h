/* SPDX-License-Identifier: GPL-2.0 */
/* Making a recording, from loading the module to the finished dump. */
#ifndef FL_RECORD_RECORD_H
#define FL_RECORD_RECORD_H

#include "base/context.h"
#include "record/options.h"

/* *@exit_status is the command's, or 0 without one. */
enum fl_status fl_record(struct fl_context *context, const struct fl_record_options *options,
			 int *exit_status, struct fl_error *err);

#endif
