/* SPDX-License-Identifier: GPL-2.0 */
/* What an unwinder starts from: an x86 thread's registers, and a copy of part of its stack. */
#ifndef FL_SYMBOLS_THREAD_STATE_H
#define FL_SYMBOLS_THREAD_STATE_H

#include <string.h>

#include "base/types.h"

/* Numbered as DWARF does for x86-64. A 32-bit thread has its registers under the same names. */
enum fl_register {
	FL_REG_AX,
	FL_REG_DX,
	FL_REG_CX,
	FL_REG_BX,
	FL_REG_SI,
	FL_REG_DI,
	FL_REG_BP,
	FL_REG_SP,
	FL_REG_R8,
	FL_REG_R9,
	FL_REG_R10,
	FL_REG_R11,
	FL_REG_R12,
	FL_REG_R13,
	FL_REG_R14,
	FL_REG_R15,
	FL_REG_IP,
	FL_REGISTER_COUNT
};

struct fl_thread_state {
	u64 registers[FL_REGISTER_COUNT];
	u32 known; /* BIT(enum fl_register) for each that has its value */
	bool is_32bit;
	const u8 *stack; /* a copy of @stack_size bytes from @stack_address up */
	size_t stack_size;
	u64 stack_address;
};

static inline void fl_set_register(struct fl_thread_state *state, enum fl_register which, u64 value)
{
	state->registers[which] = state->is_32bit ? (u32)value : value;
	state->known |= BIT(which);
}

static inline size_t fl_word_size(const struct fl_thread_state *state)
{
	return state->is_32bit ? sizeof(u32) : sizeof(u64);
}

/* False if the word at @address was not copied. */
static inline bool fl_read_stack_word(const struct fl_thread_state *state, u64 address, u64 *word)
{
	u64 offset = address - state->stack_address;
	u32 narrow;

	if (offset >= state->stack_size || state->stack_size - offset < fl_word_size(state))
		return false;
	if (state->is_32bit) {
		memcpy(&narrow, state->stack + offset, sizeof(narrow));
		*word = narrow;
	} else {
		memcpy(word, state->stack + offset, sizeof(*word));
	}
	return true;
}

/* The register that DWARF calls @number; FL_REGISTER_COUNT for one that no unwinder needs. */
static inline enum fl_register fl_dwarf_register(u64 number, bool is_32bit)
{
	static const u8 narrow[] = { FL_REG_AX, FL_REG_CX, FL_REG_DX, FL_REG_BX, FL_REG_SP,
				     FL_REG_BP, FL_REG_SI, FL_REG_DI, FL_REG_IP };

	if (is_32bit)
		return number < ARRAY_SIZE(narrow) ? narrow[number] : FL_REGISTER_COUNT;
	return FL_MIN(number, FL_REGISTER_COUNT);
}

#endif
