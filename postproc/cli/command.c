// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

#include <stdarg.h>

int fl_exit_status(enum fl_status status, const struct fl_error *err)
{
	if (status == FL_OK || status == FL_END)
		return FL_EXIT_OK;
	fl_message("%s", err->text);
	return status == FL_E_USAGE ? FL_EXIT_USAGE : FL_EXIT_FAILED;
}

int fl_usage_error(const char *fmt, ...)
{
	struct fl_error err;
	va_list args;

	va_start(args, fmt);
	vsnprintf(err.text, sizeof(err.text), fmt, args);
	va_end(args);
	return fl_exit_status(FL_E_USAGE, &err);
}
