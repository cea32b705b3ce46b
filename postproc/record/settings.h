/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The settings that findings need, as notes in the dump. Readers get them by name from
 * fl_recording_setting(). One that could not be read is left out. Numbers are decimal.
 *
 * THE MACHINE
 * thp.enabled, thp.defrag, thp.shmem_enabled   The chosen word, such as "madvise"
 * thp.SIZE.enabled      The same for one size of huge page, as in "thp.64kB.enabled"
 * fault_around_bytes
 * memory.total, swap.total, swap.free          In bytes
 * vm.swappiness, vm.page-cluster, vm.overcommit_memory, vm.nr_hugepages
 * vmstat.NAME           How much the counter rose while recording: compact_stall, compact_fail,
 *                       thp_fault_alloc, thp_fault_fallback, pswpin, pswpout, pgmajfault,
 *                       pgscan_direct, workingset_refault_anon, workingset_refault_file
 *
 * EACH DEVICE THAT HOLDS A RECORDED FILE, as in "read_ahead_kb:254:0"
 * read_ahead_kb:MAJOR:MINOR
 * disk:MAJOR:MINOR      The whole disk's name under /sys/block, if it is a block device
 *
 * EACH CGROUP OF A TRACED TASK, up to FL_MAX_NOTED_CGROUPS, as in "cgroup.memory.max:/a/b"
 * cgroup.LIMIT:PATH     memory.max, memory.high, memory.swap.max: the lowest of its own and its
 *                       ancestors', in bytes, or "max"
 * cgroup.LIMIT.owner:PATH   The cgroup that sets that limit, unless it is "max"
 * cgroup.memory.current:PATH, cgroup.memory.peak:PATH   In bytes, when last read
 * cgroup.COUNTER:PATH   How much it rose from when a task was first seen there: from memory.stat,
 *                       workingset_refault_anon, workingset_refault_file, pgmajfault, pgscan,
 *                       pgsteal; from memory.events, high, max, oom_kill
 *
 * THE PROGRAMS
 * allocator             Those whose libraries were mapped, with commas between: jemalloc, tcmalloc,
 *                       mimalloc, musl; or else glibc. One linked into a program is not seen
 * environment           Whose the next three are: "command", or the pid of the first process that
 *                       was named, or that was in the cgroup. Without this note they are unknown
 * env.NAME              MALLOC_*, GLIBC_TUNABLES, TCMALLOC_*, MIMALLOC_*, PYTHONMALLOC, GODEBUG,
 *                       LD_PRELOAD, LD_BIND_NOW
 * path.folders, ld_library_path.folders        How many PATH and LD_LIBRARY_PATH list
 */
#ifndef FL_RECORD_SETTINGS_H
#define FL_RECORD_SETTINGS_H

#include "record/cgroup_settings.h"
#include "record/file_table.h"
#include "record/target.h"

/* All zeros is empty. */
struct fl_settings {
	struct fl_buf environment_notes;
	struct fl_buf first_vmstat;
	struct fl_cgroup_settings cgroups;
	size_t files_seen;
};

/* Before the recording starts. @cgroup_fd is the target's, or -1. */
void fl_settings_init(struct fl_settings *settings, const struct fl_target *target, int cgroup_fd);
/* Often while it runs, since a container's cgroup may be gone by the end. */
void fl_settings_update(struct fl_settings *settings, const struct fl_file_table *files);
void fl_settings_deinit(struct fl_settings *settings);

/* Add to @notes what is known at the start of a dump, and what only at its end. */
void fl_settings_note_first(const struct fl_settings *settings, struct fl_buf *notes);
void fl_settings_note_last(struct fl_settings *settings, const struct fl_file_table *files,
			   struct fl_buf *notes);

#endif
