/* SPDX-License-Identifier: GPL-2.0 */
/* What the program says on standard error. */
#ifndef FL_CLI_MESSAGES_H
#define FL_CLI_MESSAGES_H

#include "base/context.h"

/*
 * Print "faultline: TEXT" as one line. Control characters are escaped, so text from a trace can
 * be passed as it is.
 */
void fl_message(const char *fmt, ...) FL_PRINTF(1, 2);

/* Print @context's diagnostics in the same way and, on a terminal, the progress of long work. */
void fl_messages_attach(struct fl_context *context);

/* Rows are about to be printed as they come, and a line of progress would get among them. */
void fl_messages_make_way(struct fl_context *context);

#endif
