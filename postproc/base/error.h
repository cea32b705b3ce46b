/* SPDX-License-Identifier: GPL-2.0 */
/* Failures, and the messages that go with them. */
#ifndef FL_BASE_ERROR_H
#define FL_BASE_ERROR_H

#include "base/context.h"

enum fl_status {
	FL_OK,
	FL_END, /* an iteration is over: not a failure */
	FL_E_SYSTEM, /* the operating system refused */
	FL_E_CORRUPT, /* the input breaks its format */
	FL_E_UNSUPPORTED, /* well formed, but not something we can use */
	FL_E_LIMIT, /* past a documented limit */
	FL_E_USAGE, /* the command line is wrong */
};

/* One line that names the file, the place and the cause, and the remedy if there is one. */
struct fl_error {
	char text[1024];
};

/* Both fill in @err and return the status. fl_fail_errno() appends ": " and errno's text. */
enum fl_status fl_fail(struct fl_error *err, enum fl_status status, const char *fmt, ...)
	FL_PRINTF(3, 4);
enum fl_status fl_fail_errno(struct fl_error *err, const char *fmt, ...) FL_PRINTF(2, 3);

#endif
