// SPDX-License-Identifier: GPL-2.0
#include "symbols/unwind.h"

#include "symbols/frame_rule.h"

struct walk {
	struct fl_thread_state state; /* in the current frame */
	struct fl_code_finder *finder;
	struct fl_code_mapping mapping; /* the latest that was found */
	struct fl_frame_rule jit_rule;
	bool interrupted; /* the current frame was stopped at its instruction, and is in no call */
};

static bool enter_mapping(struct walk *walk, u64 address)
{
	struct fl_code_mapping *mapping = &walk->mapping;

	return address - mapping->start < mapping->end - mapping->start ||
	       walk->finder->find(walk->finder, address, mapping);
}

/* JIT code that has no frame yet has its return address, or its caller's frame pointer, on top. */
static bool may_lack_frame(const struct walk *walk)
{
	const struct fl_thread_state *state = &walk->state;
	u64 sp = state->registers[FL_REG_SP], bp = state->registers[FL_REG_BP], top;
	struct fl_code_mapping code;

	return walk->interrupted && sp != bp &&
	       (!fl_read_stack_word(state, sp, &top) || top == bp ||
		walk->finder->find(walk->finder, top, &code));
}

/* NULL if nothing is known of the code. */
static const struct fl_frame_rule *rule_at(const struct walk *walk, u64 offset)
{
	const struct fl_code_mapping *mapping = &walk->mapping;

	if (mapping->binary)
		return fl_binary_frame_rule(mapping->binary, offset);
	return mapping->jit && !may_lack_frame(walk) ? &walk->jit_rule : NULL;
}

static inline bool locate(const struct fl_thread_state *state, const struct fl_recovery *recovery,
			  u64 cfa, u64 *place)
{
	if (unlikely(recovery->op_count))
		return fl_evaluate(recovery->ops, recovery->op_count, state, cfa, place);
	if (recovery->base == FL_BASE_CFA) {
		*place = cfa + recovery->offset;
		return true;
	}
	*place = state->registers[recovery->base] + recovery->offset;
	return state->known & BIT(recovery->base);
}

/* A rule still names the slot of a register that the epilogue has popped. */
static bool was_popped(const struct walk *walk, const struct fl_recovery *saved, u64 address)
{
	return walk->interrupted && saved->target != FL_REG_IP &&
	       address < walk->state.registers[FL_REG_SP] &&
	       (walk->state.known & BIT(saved->target));
}

static bool recover(const struct walk *walk, const struct fl_recovery *saved, u64 cfa, u64 *value)
{
	const struct fl_thread_state *state = &walk->state;

	if (!locate(state, saved, cfa, value))
		return false;
	if (!saved->is_address || fl_read_stack_word(state, *value, value))
		return true;
	if (!was_popped(walk, saved, *value))
		return false;
	*value = state->registers[saved->target];
	return true;
}

static bool step_to_caller(struct walk *walk, const struct fl_frame_rule *rule)
{
	struct fl_thread_state *state = &walk->state;
	const u64 old_sp = state->registers[FL_REG_SP];
	u64 values[FL_REGISTER_COUNT];
	u32 recovered = 0;
	u64 cfa;

	if (rule->kind == FL_FRAME_UNKNOWN ||
	    (rule->kind == FL_FRAME_CALLING && walk->interrupted) ||
	    !(state->known & BIT(FL_REG_SP)) || !locate(state, &rule->cfa, 0, &cfa))
		return false;
	/* Only vfork() has nothing on the stack: it holds its return address in a register. */
	if (rule->kind != FL_FRAME_SIGNAL &&
	    (cfa < old_sp || (cfa == old_sp && !walk->interrupted)))
		return false;
	for (u8 i = 0; i < rule->saved_count; i++)
		if (recover(walk, &rule->saved[i], cfa, &values[i]))
			recovered |= BIT(i);

	state->known &= !rule->preserves ? 0 : state->is_32bit ? FL_PRESERVED_32 : FL_PRESERVED_64;
	fl_set_register(state, FL_REG_SP, cfa);
	for (u8 i = 0; i < rule->saved_count; i++) {
		if (recovered & BIT(i))
			fl_set_register(state, rule->saved[i].target, values[i]);
		else
			state->known &= ~BIT(rule->saved[i].target);
	}
	walk->interrupted = rule->kind == FL_FRAME_SIGNAL;
	return state->known & BIT(FL_REG_IP);
}

u32 fl_unwind(const struct fl_thread_state *state, struct fl_code_finder *finder,
	      struct fl_code frames[FL_MAX_USER_FRAMES], bool *cut)
{
	struct walk walk = { .state = *state, .finder = finder, .interrupted = true };
	u32 depth = 0;

	*cut = true;
	if (!(state->known & BIT(FL_REG_IP)))
		return 0;
	fl_rule_from_frame_pointer(&walk.jit_rule, (s32)fl_word_size(state));
	walk.jit_rule.resumable = true;
	while (depth < FL_MAX_USER_FRAMES) {
		struct fl_code frame = { walk.state.registers[FL_REG_IP] - !walk.interrupted };
		const struct fl_frame_rule *rule;

		if (!enter_mapping(&walk, frame.address)) {
			if (!depth)
				frames[depth++] = frame;
			break;
		}
		frame.file = walk.mapping.file;
		frame.offset = frame.address - walk.mapping.start + walk.mapping.offset;
		rule = rule_at(&walk, frame.offset);
		if (rule && !walk.interrupted) {
			if (!rule->resumable)
				break;
			/* A handler returns to the first byte of this code, which no call precedes.
			 */
			frame.address += rule->kind == FL_FRAME_SIGNAL;
			frame.offset += rule->kind == FL_FRAME_SIGNAL;
		}
		frames[depth++] = frame;
		*cut = !rule || rule->kind != FL_FRAME_OUTERMOST;
		if (!rule || !*cut || !step_to_caller(&walk, rule))
			break;
	}
	return depth;
}
