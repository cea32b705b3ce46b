// SPDX-License-Identifier: GPL-2.0
#include "symbols/runtimes.h"

#include <fnmatch.h>
#include <string.h>

/* Each list is of shell patterns. */
static const char *const libraries[] = {
	/* clang-format off */
	"\\[vdso]", "ld-linux*", "ld-musl-*", "ld-2.*.so",
	"libc.so*", "libc-2.*.so", "libc.musl-*", "libm.so*", "libm-2.*.so", "libmvec.so*",
	"libpthread[.-]*", "libdl[.-]*", "librt[.-]*", "libresolv[.-]*", "libnss_*",
	"libgcc_s[.-]*", "libstdc++.so*", "libc++.so*", "libc++abi.so*", "libunwind.so*",
	"libstd-*.so",
	"libjemalloc*", "libtcmalloc*", "libmimalloc*", "libtbbmalloc*", "libc_malloc_debug.so*",
	"lib[almt]san.so*", "libclang_rt.*",
	/* clang-format on */
};

static const char *const functions[] = {
	/* clang-format off */
	/* What starts and ends every program, and the stubs that lead to another file. */
	"_start", "_init", "_fini", "frame_dummy", "register_tm_clones", "deregister_tm_clones", "__do_global_dtors_aux",
	"__libc_*", "*@plt",
	/* An allocator that is linked in takes the standard names, or has a prefix. */
	"malloc", "calloc", "realloc", "reallocarray", "free", "cfree", "memalign", "posix_memalign",
	"aligned_alloc", "valloc", "pvalloc", "mallocx", "rallocx", "xallocx", "dallocx", "sdallocx",
	"je_*", "_rjem_*", "tc_malloc*", "tc_calloc", "tc_realloc", "tc_free*", "tc_new*",
	"tc_delete*", "tc_*memalign", "tcmalloc::*", "TCMalloc*", "mi_malloc*", "mi_calloc",
	"mi_zalloc*", "mi_realloc*", "mi_free*", "mi_new*", "mi_heap_*", "mi_page_*", "mi_segment*",
	"_mi_*",
	"memcpy", "memmove", "memset", "__mem*_*", "_int_malloc", "_int_free", "sysmalloc", "_dl_*",
	/* C++ */
	"std::*", "__gnu_cxx::*", "__cxxabiv1::*", "__cxa_*", "_Unwind_*", "operator new*",
	"operator delete*",
	/* Rust, whose std:: is above */
	"core::*", "alloc::*", "hashbrown::*", "<std::*", "<core::*", "<alloc::*", "<hashbrown::*",
	"__rust_*", "__rdl_*", "__rustc::*",
	/* Go */
	"runtime.*", "runtime/internal/*", "internal/*", "syscall.*",
	/* clang-format on */
};

/* The same runtimes by their source files, which also covers their private functions. */
static const char *const sources[] = {
	"*/include/c++/*", "/usr/include/*bits/*", "/rustc/*",	   "/rust/deps/*",
	"*/jemalloc/*",	   "*/gperftools*/src/*",  "*/tcmalloc/*", "*/mimalloc/*",
};

static bool matches_any(const char *const *patterns, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++) {
		const char *pattern = patterns[i];

		/* In a UTF-8 locale fnmatch() is slow, so most patterns are ruled out before it. */
		if (*pattern != *text && *pattern != '*' && *pattern != '\\')
			continue;
		if (!strncmp(pattern, text, strcspn(pattern, "*[\\")) && !fnmatch(pattern, text, 0))
			return true;
	}
	return false;
}

/* @text stays where it is for as long as @context, so the answer is kept by its address. */
static bool is_listed(struct fl_context *context, const char *const *patterns, size_t count,
		      const char *text)
{
	struct {
		bool known, listed;
	} *answer = fl_cached(context, patterns, (uintptr_t)text, sizeof(*answer));

	if (!answer->known)
		answer->listed = matches_any(patterns, count, text);
	answer->known = true;
	return answer->listed;
}

bool fl_is_runtime_library(struct fl_context *context, const char *path)
{
	return is_listed(context, libraries, ARRAY_SIZE(libraries), basename(path));
}

bool fl_is_runtime_function(struct fl_context *context, const char *name, const char *source)
{
	return is_listed(context, functions, ARRAY_SIZE(functions), name) ||
	       (source && is_listed(context, sources, ARRAY_SIZE(sources), source));
}
