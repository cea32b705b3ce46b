/* SPDX-License-Identifier: GPL-2.0 */
/* What x86 instructions themselves show of a frame, for code that has no unwind table. */
#ifndef FL_SYMBOLS_CODE_RULES_H
#define FL_SYMBOLS_CODE_RULES_H

#include "symbols/frame_rule.h"

/* One byte of code in a file. */
struct fl_code_spot {
	const u8 *bytes; /* of the whole file */
	size_t size;
	u64 offset; /* below @size */
	s32 word_size;
};

/* Whether it is the last byte of a call instruction, and the first after a system call. */
bool fl_ends_call(const struct fl_code_spot *spot);
bool fl_follows_syscall(const struct fl_code_spot *spot);

/*
 * For a function that began @within bytes earlier. True if it has not yet touched the stack, is
 * about to return, or has set up a frame pointer. One that it only inherited would skip its caller.
 */
bool fl_rule_from_prologue(const struct fl_code_spot *spot, u64 within, struct fl_frame_rule *rule);
/* For the few functions of gcc's crtbegin.o, which nearly every program and library has. */
bool fl_rule_from_crtbegin(const struct fl_code_spot *spot, struct fl_frame_rule *rule);

#endif
