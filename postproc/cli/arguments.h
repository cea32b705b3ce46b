/* SPDX-License-Identifier: GPL-2.0 */
/* The user's filters and files again, for the commands that a result suggests. */
#ifndef FL_CLI_ARGUMENTS_H
#define FL_CLI_ARGUMENTS_H

#include "cli/command.h"

/* Quoted for a shell, with a space before each; "" if there are none. The caller frees it. */
char *fl_args_repeat(const struct fl_args *args);

#endif
