/* SPDX-License-Identifier: GPL-2.0 */
/* Giving a dump its stacks and the names of its addresses, while this machine still knows them. */
#ifndef FL_RECORD_EMBED_H
#define FL_RECORD_EMBED_H

#include "dump/dump.h"
#include "dump/user_stacks.h"
#include "record/session.h"

/* Unwind @dump into @stacks, which is empty, and write them and the kernel and user names. */
enum fl_status fl_embed_symbols(const struct fl_dump *dump, const struct fl_session *session,
				struct fl_user_stacks *stacks, struct fl_dump_writer *writer,
				struct fl_error *err);

/* The running kernel's _stext, or 0. It reads only the start of /proc/kallsyms. */
u64 fl_kernel_stext(void);

#endif
