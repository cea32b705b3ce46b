/* SPDX-License-Identifier: GPL-2.0 */
/* MiniDebugInfo: a compressed ELF file in .gnu_debugdata, with the symbols that .dynsym lacks. */
#ifndef FL_SYMBOLS_MINI_DEBUG_H
#define FL_SYMBOLS_MINI_DEBUG_H

#include "base/buf.h"
#include "symbols/elf_file.h"

/* NULL if @elf has none. @storage starts empty, and must outlive the result. */
Elf *fl_mini_debug_open(Elf *elf, struct fl_buf *storage);

#endif
