/* SPDX-License-Identifier: GPL-2.0 */
/* The few environment variables that findings need. settings.h names their notes. */
#ifndef FL_RECORD_ENVIRONMENT_H
#define FL_RECORD_ENVIRONMENT_H

#include <sys/types.h>

#include "base/buf.h"

/* Ours, as @command will have it. Assignments count if the command is `env NAME=VALUE...`. */
void fl_note_command_environment(struct fl_buf *notes, char *const *command);
/* A running process's. If that takes more than a second to read, it is left out. */
void fl_note_process_environment(struct fl_buf *notes, pid_t pid);

#endif
