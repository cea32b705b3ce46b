// SPDX-License-Identifier: GPL-2.0
#include "symbols/code_rules.h"

#define OPCODE_CALL 0xe8
#define OPCODE_INDIRECT 0xff
#define LONGEST_CALL 7
#define MAX_PROLOGUE_SEARCH 4096
#define FUNCTION_ALIGNMENT 16

/* In these, '?' stands for any byte. */
#define SYSCALL "\x0f\x05"
#define ENDBR "\xf3\x0f\x1e?"
#define RETURN "\xc3"
#define PUSH_BP "\x55"
#define MOV_SP_TO_BP "\x89\xe5"
#define MOV_SP_TO_BP_REVERSED "\x8b\xec"
#define WIDE "\x48"
/* __do_global_dtors_aux: "cmpb $0, completed; jne" to a last "ret". It ends by setting that flag.
 */
#define DTORS_START "\x80\x3d?????\x75?"
#define DTORS_END "\xc6\x05????\x01\x5d"
#define SIZE(pattern) (sizeof(pattern) - 1)

/* deregister_tm_clones and register_tm_clones come just before it, and never touch the stack. */
#define TM_CLONES_SIZE 0x70
#define MAX_DTORS_SIZE 0x50

/* @offset may have wrapped round. */
static bool matches(const struct fl_code_spot *spot, u64 offset, const char *pattern)
{
	for (; *pattern; pattern++, offset++)
		if (offset >= spot->size ||
		    (*pattern != '?' && (u8)*pattern != spot->bytes[offset]))
			return false;
	return true;
}

/* The first match from @start up to, but not including, @end; or FL_UNKNOWN. */
static u64 search(const struct fl_code_spot *spot, u64 start, u64 end, const char *pattern)
{
	for (; start + strlen(pattern) <= end; start++)
		if (matches(spot, start, pattern))
			return start;
	return FL_UNKNOWN;
}

/* The length of an "ff /2" instruction, from the bytes that follow its opcode; 0 for another. */
static size_t indirect_call_size(u8 modrm, u8 sib)
{
	u8 mode = modrm >> 6, operand = modrm & 7;
	bool has_sib = mode != 3 && operand == 4;
	bool absolute = !mode && (has_sib ? sib & 7 : operand) == 5;

	if ((modrm >> 3 & 7) != 2)
		return 0;
	return 2 + has_sib + (mode == 1) + 4 * (mode == 2 || absolute);
}

bool fl_ends_call(const struct fl_code_spot *spot)
{
	for (size_t size = 2; size <= LONGEST_CALL && size <= spot->offset + 1; size++) {
		const u8 *code = spot->bytes + spot->offset + 1 - size;

		if ((size == 5 && code[0] == OPCODE_CALL) ||
		    (code[0] == OPCODE_INDIRECT &&
		     indirect_call_size(code[1], size > 2 ? code[2] : 0) == size))
			return true;
	}
	return false;
}

bool fl_follows_syscall(const struct fl_code_spot *spot)
{
	return matches(spot, spot->offset - SIZE(SYSCALL), SYSCALL);
}

static bool is_start_of(const struct fl_code_spot *spot, u64 function)
{
	return spot->offset == function ||
	       (spot->offset == function + SIZE(ENDBR) && matches(spot, function, ENDBR));
}

static bool has_pushed(const struct fl_code_spot *spot, s32 words, struct fl_frame_rule *rule)
{
	fl_rule_from_depth(rule, FL_REG_SP, words * spot->word_size, spot->word_size);
	rule->preserves = true;
	return true;
}

bool fl_rule_from_prologue(const struct fl_code_spot *spot, u64 within, struct fl_frame_rule *rule)
{
	static const char *const prologues[][2] = {
		{ PUSH_BP MOV_SP_TO_BP, PUSH_BP MOV_SP_TO_BP_REVERSED },
		{ PUSH_BP WIDE MOV_SP_TO_BP, PUSH_BP WIDE MOV_SP_TO_BP_REVERSED },
	};
	const char *const *prologue = prologues[spot->word_size == 8];
	u64 start = spot->offset - within, end = start + FL_MIN(within, MAX_PROLOGUE_SEARCH);

	if (within > spot->offset)
		return false;
	if (is_start_of(spot, start) ||
	    (matches(spot, spot->offset, RETURN) && !fl_ends_call(spot)))
		return has_pushed(spot, 0, rule);
	/* Elsewhere it may have put the old one back, or have branched round its prologue. */
	fl_rule_from_frame_pointer(rule, spot->word_size);
	rule->kind = FL_FRAME_CALLING;
	return search(spot, start, end, prologue[0]) != FL_UNKNOWN ||
	       search(spot, start, end, prologue[1]) != FL_UNKNOWN;
}

bool fl_rule_from_crtbegin(const struct fl_code_spot *spot, struct fl_frame_rule *rule)
{
	const u64 here = spot->offset;
	u64 start = search(spot, here - FL_MIN(here, MAX_DTORS_SIZE),
			   here + TM_CLONES_SIZE + SIZE(ENDBR DTORS_START PUSH_BP),
			   DTORS_START PUSH_BP);
	u64 push = start + SIZE(DTORS_START), last, move, end;

	if (start == FL_UNKNOWN || spot->word_size != 8)
		return false;
	last = push + spot->bytes[push - 1];
	move = search(spot, push, last, WIDE MOV_SP_TO_BP);
	end = search(spot, push, last + 1, DTORS_END RETURN);
	if (move == FL_UNKNOWN || end == FL_UNKNOWN || !matches(spot, last, RETURN))
		return false;
	/* frame_dummy follows, and only jumps to register_tm_clones. */
	if (here > last)
		return is_start_of(spot, (last | (FUNCTION_ALIGNMENT - 1)) + 1) &&
		       has_pushed(spot, 0, rule);
	if (here <= push || here >= end + SIZE(DTORS_END))
		return has_pushed(spot, 0, rule);
	if (here <= move)
		return has_pushed(spot, 1, rule);
	fl_rule_from_frame_pointer(rule, spot->word_size);
	rule->preserves = true;
	return true;
}
