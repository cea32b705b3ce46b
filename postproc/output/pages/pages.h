/* SPDX-License-Identifier: GPL-2.0 */
/* A page set, and what came of prefetching it, as text, CSV or JSON. */
#ifndef FL_OUTPUT_PAGES_PAGES_H
#define FL_OUTPUT_PAGES_PAGES_H

#include "analysis/pages/prefetch.h"
#include "output/table/table.h"

/* A row for each of the @top files that had the most read, or else touched; all for 0. */
void fl_write_file_pages(FILE *out, enum fl_table_format format, const struct fl_page_set *set,
			 u64 top);
/* A row for each of the first @top ranges; all for 0. */
void fl_write_page_ranges(FILE *out, enum fl_table_format format, const struct fl_page_set *set,
			  u64 top);

/* Text is one line of totals. CSV and JSON have a row for each file. */
void fl_write_prefetch(FILE *out, enum fl_table_format format, const struct fl_prefetch *prefetch);
/* Why a file was skipped, as a phrase that follows its path. NULL if it was read. */
const char *fl_prefetch_problem(const struct fl_prefetched_file *file);

#endif
