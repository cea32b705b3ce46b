/* SPDX-License-Identifier: GPL-2.0 */
/* What `pages` and `prefetch` share. */
#ifndef FL_CLI_CMD_PAGES_H
#define FL_CLI_CMD_PAGES_H

#include "analysis/pages/page_set.h"
#include "cli/query.h"

/* Read the query's inputs into @set, and finish it. Deinit @set after a failure too. */
enum fl_status fl_query_page_set(struct fl_query *query, struct fl_page_set *set);

#endif
