/* SPDX-License-Identifier: GPL-2.0 */
/* How to find a function's caller from one of its instructions, whichever table said so. */
#ifndef FL_SYMBOLS_FRAME_RULE_H
#define FL_SYMBOLS_FRAME_RULE_H

#include "symbols/expression.h"

enum fl_frame_kind {
	FL_FRAME_UNKNOWN, /* nothing says where the caller is */
	FL_FRAME_CALLED,
	FL_FRAME_CALLING, /* the same, but it is known to hold only while the function makes a call
			   */
	FL_FRAME_SIGNAL, /* it returns from a signal: its "caller" was interrupted, and made no call
			  */
	FL_FRAME_OUTERMOST, /* a thread's entry point */
};

/* The canonical frame address, or CFA: the stack pointer as it was before the call. */
#define FL_BASE_CFA FL_REGISTER_COUNT

/* A value: @base plus @offset, or the result of an expression; or the word at that address. */
struct fl_recovery {
	u8 target; /* the caller's register that it gives */
	u8 base; /* a register, or FL_BASE_CFA */
	bool is_address;
	u8 op_count; /* 0 unless it is an expression */
	s32 offset;
	const Dwarf_Op *ops;
};

/* The registers that a call leaves alone, unless its rule says where they were saved. */
#define FL_PRESERVED_64                                                                          \
	(BIT(FL_REG_BX) | BIT(FL_REG_BP) | BIT(FL_REG_R12) | BIT(FL_REG_R13) | BIT(FL_REG_R14) | \
	 BIT(FL_REG_R15))
#define FL_PRESERVED_32 (BIT(FL_REG_BX) | BIT(FL_REG_BP) | BIT(FL_REG_SI) | BIT(FL_REG_DI))

struct fl_frame_rule {
	u8 kind;
	bool resumable; /* a return can lead to the next byte, as it does where a call ends here */
	bool preserves; /* the function keeps to the calling convention for the registers above */
	u8 saved_count;
	struct fl_recovery cfa;
	struct fl_recovery saved[FL_REGISTER_COUNT]; /* a cached rule has only @saved_count */
};

/* For a frame that begins @depth bytes above register @base, with its return address. */
static inline void fl_rule_from_depth(struct fl_frame_rule *rule, enum fl_register base, s32 depth,
				      s32 word_size)
{
	*rule = (struct fl_frame_rule){
		.kind = FL_FRAME_CALLED,
		.saved_count = 1,
		.cfa = { .base = base, .offset = depth + word_size },
		.saved = { { FL_REG_IP, FL_BASE_CFA, true, .offset = -word_size } },
	};
}

static inline void fl_rule_from_frame_pointer(struct fl_frame_rule *rule, s32 word_size)
{
	fl_rule_from_depth(rule, FL_REG_BP, word_size, word_size);
	rule->saved[rule->saved_count++] = (struct fl_recovery){ FL_REG_BP, FL_BASE_CFA, true,
								 .offset = -2 * word_size };
}

#endif
