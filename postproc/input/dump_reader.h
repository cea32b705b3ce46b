/* SPDX-License-Identifier: GPL-2.0 */
/* Our own dumps, and the module's snapshots. */
#ifndef FL_INPUT_DUMP_READER_H
#define FL_INPUT_DUMP_READER_H

#include "dump/dump.h"
#include "input/open.h"

extern const struct fl_format fl_format_dump;

/* The dump behind @reader, or NULL if it reads some other format. */
const struct fl_dump *fl_reader_dump(const struct fl_reader *reader);

#endif
