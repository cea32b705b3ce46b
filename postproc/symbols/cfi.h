/* SPDX-License-Identifier: GPL-2.0 */
/* Frame rules from DWARF's call frame information, in .eh_frame or .debug_frame. */
#ifndef FL_SYMBOLS_CFI_H
#define FL_SYMBOLS_CFI_H

#include "symbols/frame_rule.h"

/* False if @cfi, which may be NULL, does not cover @address. @rule lasts as long as @cfi. */
bool fl_cfi_rule(Dwarf_CFI *cfi, u64 address, bool is_32bit, struct fl_frame_rule *rule);

#endif
