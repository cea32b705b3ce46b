/* SPDX-License-Identifier: GPL-2.0 */
/* From what the module saw of a fault to what users call it. */
#ifndef FL_DUMP_FAULT_KIND_H
#define FL_DUMP_FAULT_KIND_H

#include "event/event.h"

/* @facts are fl_fault_facts, and @mapping is fl_mapping_flags. */
enum fl_kind fl_fault_kind(u32 facts, u32 mapping);
enum fl_region fl_fault_region(u32 facts, u32 mapping);
/* Gives enum fl_fault_flags. */
u16 fl_fault_flags(u32 facts, u32 mapping);

#endif
