// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum fl_status fl_fail(struct fl_error *err, enum fl_status status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(err->text, sizeof(err->text), fmt, args);
	va_end(args);
	return status;
}

enum fl_status fl_fail_errno(struct fl_error *err, const char *fmt, ...)
{
	const char *cause = strerror(errno);
	char what[sizeof(err->text) - 128];
	va_list args;

	va_start(args, fmt);
	vsnprintf(what, sizeof(what), fmt, args);
	va_end(args);
	return fl_fail(err, FL_E_SYSTEM, "%s: %s", what, cause);
}
