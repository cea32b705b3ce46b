// SPDX-License-Identifier: GPL-2.0
#include "symbols/cfi.h"

#include <dwarf.h>
#include <stdlib.h>

static bool set_sum(struct fl_recovery *recovery, u8 base, s64 offset)
{
	recovery->base = base;
	recovery->offset = (s32)offset;
	return recovery->offset == offset;
}

static bool set_register_sum(struct fl_recovery *recovery, u64 number, s64 offset, bool is_32bit)
{
	enum fl_register base = fl_dwarf_register(number, is_32bit);

	return base != FL_REGISTER_COUNT && set_sum(recovery, base, offset);
}

static bool set_expression(struct fl_recovery *recovery, const Dwarf_Op *ops, size_t count)
{
	recovery->ops = ops;
	recovery->op_count = count;
	return count && count <= FL_MAX_EXPRESSION;
}

static bool read_cfa(Dwarf_Frame *frame, bool is_32bit, struct fl_recovery *cfa)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count))
		return false;
	/* This one form is stored in @frame. Any other belongs to the table, and can be kept. */
	if (count == 1 && ops->atom == DW_OP_bregx)
		return set_register_sum(cfa, ops->number, (s64)ops->number2, is_32bit);
	return set_expression(cfa, ops, count);
}

/* libdw writes the forms that need no expression into the caller's array: @is_simple. */
static bool read_saved(const Dwarf_Op *ops, size_t count, bool is_simple, bool is_32bit,
		       struct fl_recovery *saved)
{
	saved->is_address = ops[count - 1].atom != DW_OP_stack_value;
	count -= !saved->is_address;
	if (!is_simple)
		return set_expression(saved, ops, count);
	if (ops->atom != DW_OP_regx)
		return set_sum(saved, FL_BASE_CFA, count > 1 ? (s64)ops[1].number : 0);
	saved->is_address = false;
	return set_register_sum(saved, ops->number, 0, is_32bit);
}

static enum fl_frame_kind read_frame(Dwarf_Frame *frame, bool is_32bit, struct fl_frame_rule *rule)
{
	bool is_signal = false;
	int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	enum fl_register target;

	if (fl_dwarf_register(return_column, is_32bit) != FL_REG_IP)
		return FL_FRAME_UNKNOWN;
	for (int i = 0; (target = fl_dwarf_register(i, is_32bit)) != FL_REGISTER_COUNT; i++) {
		struct fl_recovery *saved = &rule->saved[rule->saved_count];
		Dwarf_Op simple[3], *ops;
		size_t count;

		if (dwarf_frame_register(frame, i, simple, &ops, &count))
			return FL_FRAME_UNKNOWN;
		/* A return address that is "undefined" is how a table marks an entry point. */
		if (!count && target == FL_REG_IP)
			return ops ? FL_FRAME_OUTERMOST : FL_FRAME_UNKNOWN;
		/* libdw's default for the stack pointer is the CFA, as is ours. */
		if (!count || (target == FL_REG_SP && ops == simple && count == 2 &&
			       ops[1].atom == DW_OP_stack_value))
			continue;
		saved->target = target;
		if (!read_saved(ops, count, ops == simple, is_32bit, saved))
			return FL_FRAME_UNKNOWN;
		rule->saved_count++;
	}
	if (!read_cfa(frame, is_32bit, &rule->cfa))
		return FL_FRAME_UNKNOWN;
	return is_signal ? FL_FRAME_SIGNAL : FL_FRAME_CALLED;
}

bool fl_cfi_rule(Dwarf_CFI *cfi, u64 address, bool is_32bit, struct fl_frame_rule *rule)
{
	Dwarf_Frame *frame;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return false;
	*rule = (struct fl_frame_rule){ .preserves = true };
	rule->kind = read_frame(frame, is_32bit, rule);
	free(frame);
	return true;
}
