// SPDX-License-Identifier: GPL-2.0
#include "pt/opcodes.h"

#include <string.h>

#define MAX_INSTRUCTION 15
#define ESCAPE 0x0f

static size_t count_prefixes(const u8 *code, size_t size, bool long_mode)
{
	static const u8 legacy[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
				     0x66, 0x67, 0xf0, 0xf2, 0xf3 };
	size_t count = 0;

	while (count < FL_MIN(size, MAX_INSTRUCTION) &&
	       (memchr(legacy, code[count], sizeof(legacy)) ||
		(long_mode && (code[count] & 0xf0) == 0x40)))
		count++;
	return count;
}

static enum fl_branch_kind escaped_kind(u8 opcode, u8 modrm)
{
	switch (opcode) {
	case 0x05: /* syscall */
	case 0x34: /* sysenter */
		return FL_BRANCH_SYSCALL;
	case 0x07: /* sysret */
	case 0x35: /* sysexit */
		return FL_BRANCH_SYSRET;
	case 0x01: /* vmlaunch and vmresume; vmcall */
		return modrm == 0xc2 || modrm == 0xc3 ? FL_BRANCH_VMENTRY :
		       modrm == 0xc1		      ? FL_BRANCH_VMEXIT :
							FL_BRANCH_NONE;
	default:
		return FL_BRANCH_NONE;
	}
}

enum fl_branch_kind fl_pt_far_branch_kind(const u8 *code, size_t size, bool long_mode)
{
	static const enum fl_branch_kind by_modrm[8] = {
		[2] = FL_BRANCH_CALL,
		[3] = FL_BRANCH_CALL,
		[4] = FL_BRANCH_JUMP,
		[5] = FL_BRANCH_JUMP,
	};
	size_t prefixes = count_prefixes(code, size, long_mode);
	u8 op[3] = {};

	memcpy(op, code + prefixes, FL_MIN(size - prefixes, sizeof(op)));
	switch (op[0]) {
	case ESCAPE:
		return escaped_kind(op[1], op[2]);
	case 0xff:
		return by_modrm[op[1] >> 3 & 7];
	case 0x9a:
		return FL_BRANCH_CALL;
	case 0xea:
		return FL_BRANCH_JUMP;
	case 0xca:
	case 0xcb:
		return FL_BRANCH_RETURN;
	case 0xcc: /* int3 */
	case 0xcd: /* int */
	case 0xce: /* into */
	case 0xf1: /* int1 */
		return FL_BRANCH_INT;
	case 0xcf:
		return FL_BRANCH_IRET;
	default:
		return FL_BRANCH_NONE;
	}
}

size_t fl_pt_conditional_size(const u8 *code, size_t size, bool long_mode)
{
	size_t prefixes = count_prefixes(code, size, long_mode);

	return prefixes + (prefixes < size && code[prefixes] == ESCAPE ? 6 : 2);
}

bool fl_pt_displacement(const u8 *code, size_t size, s32 *displacement)
{
	size_t prefixes = count_prefixes(code, size, true), rest = size - prefixes;
	u8 op = rest ? code[prefixes] : 0;
	bool is_short = op == 0xeb || (op & 0xf0) == 0x70 || (op & 0xfc) == 0xe0;
	bool is_long = op == 0xe8 || op == 0xe9 ||
		       (op == ESCAPE && rest > 1 && (code[prefixes + 1] & 0xf0) == 0x80);

	if (is_short && rest > 1)
		*displacement = (code[size - 1] ^ 0x80) - 0x80; /* with its sign */
	else if (is_long && rest > sizeof(*displacement))
		memcpy(displacement, code + size - sizeof(*displacement), sizeof(*displacement));
	else
		return false;
	return true;
}
