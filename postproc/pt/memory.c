// SPDX-License-Identifier: GPL-2.0
#include "pt/memory.h"

const u8 *fl_pt_memory_read(struct fl_pt_memory *memory, u64 address, size_t *size)
{
	struct fl_perf_mapping *mapping = &memory->recent;

	if (!fl_perf_mapping_has(mapping, address) &&
	    (!fl_pt_code_find_at(memory->code, memory->space, address, memory->tsc, mapping) ||
	     !mapping->file->found)) {
		*mapping = (struct fl_perf_mapping){};
		return NULL;
	}
	*size = mapping->end - address;
	return mapping->file->bytes + fl_perf_mapping_offset(mapping, address);
}

void fl_pt_memory_select(struct fl_pt_memory *memory, const struct fl_perf_space *space, u64 tsc)
{
	if (space == memory->space && tsc >= memory->tsc && tsc < memory->valid_until)
		return;
	memory->space = space;
	memory->tsc = tsc;
	memory->valid_until = fl_pt_next_poke(memory->code, tsc);
	memory->recent = (struct fl_perf_mapping){};
}
