/* SPDX-License-Identifier: GPL-2.0 */
/* The little about an x86 branch that libipt's blocks leave unsaid. */
#ifndef FL_PT_OPCODES_H
#define FL_PT_OPCODES_H

#include "event/event.h"

/* Of an indirect jump or a far transfer; FL_BRANCH_NONE for anything else. */
enum fl_branch_kind fl_pt_far_branch_kind(const u8 *code, size_t size, bool long_mode);

/* Of a conditional jump. */
size_t fl_pt_conditional_size(const u8 *code, size_t size, bool long_mode);

/* Of the branch in 64-bit code that is exactly @size bytes. False unless it is a direct one. */
bool fl_pt_displacement(const u8 *code, size_t size, s32 *displacement);

#endif
