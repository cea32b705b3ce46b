/* SPDX-License-Identifier: GPL-2.0 */
/* perf-PID.map, in which a JIT names its code: lines of "START SIZE NAME", in hexadecimal. */
#ifndef FL_SYMBOLS_JIT_MAP_H
#define FL_SYMBOLS_JIT_MAP_H

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"
#include "symbols/code_names.h"

struct fl_jit_process {
	s32 pid;
	s32 ns_pid; /* in its own pid namespace; 0 if unknown */
	uid_t uid;
	s64 alive_sec; /* a time, since the epoch, before which its map cannot have been finished */
};

/* All zeros is empty. */
struct fl_jit_map {
	struct fl_buf text;
	FL_VEC(struct fl_jit_function) functions;
};

/*
 * Anyone can make that file, and the reader may be root. So it must be a regular file with one
 * link, of root, of the reader or of the process's user, and not left by an earlier process.
 *
 * FL_END  There is none.
 * other   @err says why it is not used.
 */
enum fl_status fl_jit_map_load(struct fl_jit_map *map, const struct fl_jit_process *process,
			       struct fl_error *err);
/* Index what is in @map->text. Malformed lines are skipped. */
void fl_jit_map_parse(struct fl_jit_map *map);
/* Code that two lines give different names has none: the file does not say when either held. */
void fl_jit_map_describe(const struct fl_jit_map *map, u64 address, struct fl_code_names *names);
void fl_jit_map_deinit(struct fl_jit_map *map);

#endif
