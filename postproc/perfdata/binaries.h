/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the code of the files that a perf.data names, or that comes from elsewhere. */
#ifndef FL_PERFDATA_BINARIES_H
#define FL_PERFDATA_BINARIES_H

#include "base/source.h"
#include "perfdata/space.h"
#include "symbols/binary_cache.h"

/* Set @cache's context and symfs. Other fields start as zero. */
struct fl_perf_binaries {
	struct fl_binary_cache cache;
	FL_VEC(struct fl_binary *) others;
};

/* Fill in @file by its path and build id, with no warning if it is missing. */
void fl_perf_find_file(struct fl_perf_binaries *binaries, struct fl_perf_file *file);
/* The same for the vDSO. @saved is a copy from the traced machine, and may be empty. */
void fl_perf_find_vdso(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
		       const struct fl_source *saved);

/* Both leave @file missing, and return false, unless this is ELF with the recorded build id. */
bool fl_perf_use_path(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
		      const char *path);
bool fl_perf_use_bytes(struct fl_perf_binaries *binaries, struct fl_perf_file *file,
		       const void *bytes, size_t size);

void fl_perf_binaries_deinit(struct fl_perf_binaries *binaries);

/* "~/.debug/.build-id/ab/cdef/@leaf" in perf's cache, or NULL. The caller frees it. */
char *fl_perf_cache_path(const struct fl_file *file, const char *leaf);

#endif
