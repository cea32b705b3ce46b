/* SPDX-License-Identifier: GPL-2.0 */
/* The little that libipt leaves unsaid about an x86 branch. Each takes exactly one instruction. */
#ifndef FL_PT_OPCODES_H
#define FL_PT_OPCODES_H

#include "event/event.h"

/* Of an indirect jump or a far transfer; FL_BRANCH_NONE for anything else. */
enum fl_branch_kind fl_pt_far_branch_kind(const u8 *code, size_t size);

/* False unless it is a direct branch. */
bool fl_pt_displacement(const u8 *code, size_t size, s32 *displacement);

#endif
