/* SPDX-License-Identifier: GPL-2.0 */
/* --help, made from the commands' own declarations. */
#ifndef FL_CLI_HELP_H
#define FL_CLI_HELP_H

#include "cli/command.h"

/* @commands ends in NULL. */
void fl_help_overview(FILE *out, const struct fl_command *const *commands);
void fl_help_command(FILE *out, const struct fl_command *command);

#endif
