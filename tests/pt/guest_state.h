/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saves, in the working directory, what `perf record --kcore` would have saved beside a trace.
 * Every function exits the program on failure.
 */
#ifndef FL_TESTS_PT_GUEST_STATE_H
#define FL_TESTS_PT_GUEST_STATE_H

/* Have the kernel log CPU 0's switches, forks, execs and mappings. Returns the ring. */
const void *fl_start_sideband(void);

/* Write "sideband": perf's control page, with its clock, and then the records so far. */
void fl_save_sideband(const void *ring);

/* Write "kallsyms", "modules", "maps", and "kcore" with the text as it is now patched. */
void fl_save_text(void);

#endif
