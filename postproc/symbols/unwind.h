/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a thread's registers and stack bytes to the calls that led there. Neither they nor the
 * binaries are trusted: where the next frame is not certain, the stack ends and counts as cut.
 */
#ifndef FL_SYMBOLS_UNWIND_H
#define FL_SYMBOLS_UNWIND_H

#include "symbols/binary.h"
#include "symbols/thread_state.h"

#define FL_MAX_USER_FRAMES 1024

/* One executable mapping. */
struct fl_code_mapping {
	u64 start;
	u64 end;
	u64 offset; /* of @start in @file */
	const struct fl_file *file; /* only passed on to the frames; may be NULL */
	struct fl_binary *binary; /* NULL if it cannot be had. It caches its own rules. */
	bool jit; /* code that was made at run time, and is unwound by frame pointers */
};

/* A process's executable mappings at one moment. Embed it in whatever knows them. */
struct fl_code_finder {
	/* False if no executable mapping holds @address. */
	bool (*find)(struct fl_code_finder *finder, u64 address, struct fl_code_mapping *mapping);
};

/*
 * Fill in @frames, leaf first, and return how many: at least one, if the instruction pointer is
 * known. A caller's frame is the last byte of its call instruction, not the return address, so
 * every frame can be named as it is. *@cut is set unless the last is the thread's entry point.
 */
u32 fl_unwind(const struct fl_thread_state *state, struct fl_code_finder *finder,
	      struct fl_code frames[FL_MAX_USER_FRAMES], bool *cut);

#endif
