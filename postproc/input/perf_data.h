/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data: its Intel PT trace if it has one, or else its samples. */
#ifndef FL_INPUT_PERF_DATA_H
#define FL_INPUT_PERF_DATA_H

#include "input/open.h"

extern const struct fl_format fl_format_perf_data;

#endif
