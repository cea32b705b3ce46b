/* SPDX-License-Identifier: GPL-2.0 */
/* Which kernel a perf.data was recorded on, and where its symbols are to be had. */
#ifndef FL_PERFDATA_KERNEL_SYMBOLS_H
#define FL_PERFDATA_KERNEL_SYMBOLS_H

#include "perfdata/data.h"
#include "symbols/kallsyms.h"

/* How far the recorded kernel lies from where @symbols has it; 0 if that cannot be told. */
u64 fl_perf_kernel_displacement(const struct fl_perf_data *data, const struct fl_kallsyms *symbols);

/* Was it recorded on this host, under the kernel that is running, though maybe in another boot? */
bool fl_perf_recorded_here(const struct fl_perf_data *data);

/* From the first place that has them, or NULL. @symfs may be NULL. */
struct fl_kallsyms *fl_perf_find_kernel_symbols(const struct fl_perf_data *data, const char *symfs);

#endif
