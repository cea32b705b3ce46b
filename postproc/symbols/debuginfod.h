/* SPDX-License-Identifier: GPL-2.0 */
/* Fetching files by build id, from the servers that the user has named in DEBUGINFOD_URLS. */
#ifndef FL_SYMBOLS_DEBUGINFOD_H
#define FL_SYMBOLS_DEBUGINFOD_H

#include "base/types.h"

enum fl_fetched { FL_FETCH_BINARY, FL_FETCH_DEBUG_FILE };

bool fl_debuginfod_is_wanted(void);

/* The path of a copy in the user's cache, which the caller frees; or NULL. */
char *fl_debuginfod_fetch(enum fl_fetched what, const u8 *build_id, size_t size);

#endif
