/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One ELF program or library, of 32 or 64 bits. Code is named by its offset in the file, which
 * is the same wherever it was loaded. Opening reads only the headers: symbols are read on the
 * first lookup, and DWARF on the first that wants a line. For the main thread only.
 */
#ifndef FL_SYMBOLS_BINARY_H
#define FL_SYMBOLS_BINARY_H

#include "base/error.h"
#include "event/names.h"
#include "symbols/code_names.h"

struct fl_binary;
struct fl_frame_rule;

/* Returns the size of the build id; 0 if @fd has none or is not ELF. It takes a few small reads. */
u8 fl_read_build_id(int fd, u8 build_id[FL_MAX_BUILD_ID]);

/*
 * @path is the file's name as the traced task saw it. It becomes the module of its functions, and
 * separate debug files are sought beside it and by build id, under @symfs (or NULL) too. @fd can
 * be closed afterwards, and @bytes freed. FL_E_UNSUPPORTED means that it is not ELF.
 */
enum fl_status fl_binary_open_fd(struct fl_context *context, int fd, const char *path,
				 const char *symfs, struct fl_binary **binary,
				 struct fl_error *err);
enum fl_status fl_binary_open_memory(struct fl_context *context, const void *bytes, size_t size,
				     const char *path, const char *symfs, struct fl_binary **binary,
				     struct fl_error *err);
/* Let it ask debuginfod for a debug file that is not here. Call this before any lookup. */
void fl_binary_allow_fetching(struct fl_binary *binary);
void fl_binary_close(struct fl_binary *binary);

/* Returns its size, which is 0 if there is none. */
u8 fl_binary_build_id(const struct fl_binary *binary, u8 build_id[FL_MAX_BUILD_ID]);
bool fl_binary_is_32bit(const struct fl_binary *binary);
/* The whole file. The bytes last as long as @binary, and any thread can read them. */
const u8 *fl_binary_bytes(const struct fl_binary *binary, size_t *size);

/* A loadable segment: @size bytes at @offset in the file were linked to run at @address. */
struct fl_segment {
	u64 offset;
	u64 address;
	u64 size;
	bool executable;
};

const struct fl_segment *fl_binary_segments(const struct fl_binary *binary, size_t *count);

/*
 * Fill in the function at @offset and the offset within it, reading no DWARF. The frame's address
 * is left alone. False, with nothing changed, if no symbol covers @offset. It outlives @binary.
 */
bool fl_binary_frame(struct fl_binary *binary, u64 offset, struct fl_frame *frame);
/* All that it says of the instruction at @offset. The strings last as long as @binary. */
void fl_binary_describe(struct fl_binary *binary, u64 offset, struct fl_code_names *names);
/* How to unwind from there. It is worked out once, and lasts as long as @binary. */
const struct fl_frame_rule *fl_binary_frame_rule(struct fl_binary *binary, u64 offset);

/* Where the function around @offset begins, by the unwind table that strip leaves; or @offset. */
u64 fl_binary_function_start(const struct fl_binary *binary, u64 offset);

#endif
