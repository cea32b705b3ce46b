// SPDX-License-Identifier: GPL-2.0
#include "symbols/expression.h"

#include <dwarf.h>

/* No operation adds more than one value, so this cannot overflow. */
struct machine {
	u64 values[FL_MAX_EXPRESSION];
	size_t depth;
};

static bool push(struct machine *machine, u64 value)
{
	machine->values[machine->depth++] = value;
	return true;
}

static bool pop(struct machine *machine, u64 *value)
{
	if (!machine->depth)
		return false;
	*value = machine->values[--machine->depth];
	return true;
}

static bool push_copy(struct machine *machine, u64 below_top)
{
	return below_top < machine->depth &&
	       push(machine, machine->values[machine->depth - 1 - below_top]);
}

static bool push_register(struct machine *machine, const struct fl_thread_state *state, u64 number,
			  u64 offset)
{
	enum fl_register which = fl_dwarf_register(number, state->is_32bit);

	return (state->known & BIT(which)) && push(machine, state->registers[which] + offset);
}

static bool combine(struct machine *machine, u8 operation)
{
	u64 left, right;

	if (!pop(machine, &right) || !pop(machine, &left))
		return false;
	switch (operation) {
	case DW_OP_swap:
		return push(machine, right) && push(machine, left);
	case DW_OP_and:
		return push(machine, left & right);
	case DW_OP_or:
		return push(machine, left | right);
	case DW_OP_xor:
		return push(machine, left ^ right);
	case DW_OP_plus:
		return push(machine, left + right);
	case DW_OP_minus:
		return push(machine, left - right);
	case DW_OP_mul:
		return push(machine, left * right);
	case DW_OP_shl:
		return right < 64 && push(machine, left << right);
	case DW_OP_shr:
		return right < 64 && push(machine, left >> right);
	case DW_OP_eq:
		return push(machine, left == right);
	case DW_OP_ne:
		return push(machine, left != right);
	case DW_OP_ge:
		return push(machine, (s64)left >= (s64)right);
	case DW_OP_gt:
		return push(machine, (s64)left > (s64)right);
	case DW_OP_le:
		return push(machine, (s64)left <= (s64)right);
	case DW_OP_lt:
		return push(machine, (s64)left < (s64)right);
	default:
		return false;
	}
}

static bool run(struct machine *machine, const Dwarf_Op *op, const struct fl_thread_state *state,
		u64 cfa)
{
	u64 top;

	switch (op->atom) {
	case DW_OP_nop:
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(machine, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(machine, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(machine, state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(machine, state, op->number, op->number2);
	case DW_OP_call_frame_cfa:
		return push(machine, cfa);
	case DW_OP_dup:
		return push_copy(machine, 0);
	case DW_OP_over:
		return push_copy(machine, 1);
	case DW_OP_pick:
		return push_copy(machine, op->number);
	case DW_OP_drop:
		return pop(machine, &top);
	case DW_OP_neg:
		return pop(machine, &top) && push(machine, -top);
	case DW_OP_not:
		return pop(machine, &top) && push(machine, ~top);
	case DW_OP_plus_uconst:
		return pop(machine, &top) && push(machine, top + op->number);
	case DW_OP_deref:
		return pop(machine, &top) && fl_read_stack_word(state, top, &top) &&
		       push(machine, top);
	default:
		return combine(machine, op->atom);
	}
}

bool fl_evaluate(const Dwarf_Op *ops, size_t count, const struct fl_thread_state *state, u64 cfa,
		 u64 *result)
{
	struct machine machine;

	if (count > FL_MAX_EXPRESSION)
		return false;
	machine.depth = 0;
	for (size_t i = 0; i < count; i++)
		if (!run(&machine, &ops[i], state, cfa))
			return false;
	return pop(&machine, result);
}
