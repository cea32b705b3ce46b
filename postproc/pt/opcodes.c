// SPDX-License-Identifier: GPL-2.0
#include "pt/opcodes.h"

#include <string.h>

#define ESCAPE 0x0f
#define REPNE 0xf2
#define REP 0xf3

/* Outside 64-bit mode a REX byte is a whole instruction, so it never stands before an opcode. */
static size_t count_prefixes(const u8 *code, size_t size)
{
	static const u8 legacy[] = { 0x26, 0x2e, 0x36, 0x3e,  0x64, 0x65,
				     0x66, 0x67, 0xf0, REPNE, REP };
	size_t count = 0;

	while (count < size &&
	       (memchr(legacy, code[count], sizeof(legacy)) || (code[count] & 0xf0) == 0x40))
		count++;
	return count;
}

/* The instructions that begin 0f 01. */
static enum fl_branch_kind system_kind(u8 modrm, bool has_rep)
{
	switch (modrm) {
	case 0xc1: /* vmcall */
		return FL_BRANCH_VMEXIT;
	case 0xc2: /* vmlaunch */
	case 0xc3: /* vmresume */
		return FL_BRANCH_VMENTRY;
	case 0xca: /* erets and eretu; without the prefix, clac */
	case 0xec: /* uiret */
		return has_rep ? FL_BRANCH_IRET : FL_BRANCH_NONE;
	default:
		return FL_BRANCH_NONE;
	}
}

static enum fl_branch_kind escaped_kind(u8 opcode, u8 modrm, bool has_rep)
{
	switch (opcode) {
	case 0x05: /* syscall */
	case 0x34: /* sysenter */
		return FL_BRANCH_SYSCALL;
	case 0x07: /* sysret */
	case 0x35: /* sysexit */
		return FL_BRANCH_SYSRET;
	case 0x01:
		return system_kind(modrm, has_rep);
	default:
		return FL_BRANCH_NONE;
	}
}

enum fl_branch_kind fl_pt_far_branch_kind(const u8 *code, size_t size)
{
	static const enum fl_branch_kind by_modrm[8] = {
		[2] = FL_BRANCH_CALL,
		[3] = FL_BRANCH_CALL,
		[4] = FL_BRANCH_JUMP,
		[5] = FL_BRANCH_JUMP,
	};
	size_t prefixes = count_prefixes(code, size);
	u8 op[3] = {};

	memcpy(op, code + prefixes, FL_MIN(size - prefixes, sizeof(op)));
	switch (op[0]) {
	case ESCAPE:
		return escaped_kind(op[1], op[2],
				    memchr(code, REP, prefixes) || memchr(code, REPNE, prefixes));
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

bool fl_pt_displacement(const u8 *code, size_t size, s32 *displacement)
{
	size_t at = count_prefixes(code, size);
	u8 op = at < size ? code[at++] : 0;
	bool direct = op == 0xe8 || op == 0xe9 || op == 0xeb || (op & 0xf0) == 0x70 ||
		      (op & 0xfc) == 0xe0 ||
		      (op == ESCAPE && at < size && (code[at++] & 0xf0) == 0x80);
	size_t width = size - at;
	u32 value = 0;

	if (!direct || !width || width > sizeof(value))
		return false;
	memcpy(&value, code + at, width);
	/* Extend its sign. */
	*displacement = (s32)(value << (32 - 8 * width)) >> (32 - 8 * width);
	return true;
}
