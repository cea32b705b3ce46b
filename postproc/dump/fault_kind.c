// SPDX-License-Identifier: GPL-2.0
#include "dump/fault_kind.h"

#include <faultline/records.h>

static enum fl_kind file_kind(u32 facts, u32 mapping)
{
	bool write = facts & FL_FAULT_WRITE;

	/* A driver's mapping may be anything. */
	if (!(mapping & (FL_MAP_PAGE_CACHE | FL_MAP_SHMEM)))
		return FL_KIND_OTHER;
	/* The kernel calls a fault major only if it started the read; readahead may have. */
	if (facts & (FL_FAULT_MAJOR | FL_FAULT_READ_WAIT) && (mapping & FL_MAP_PAGE_CACHE))
		return FL_KIND_FILE_IO;
	if (write && !(mapping & FL_MAP_SHARED))
		return FL_KIND_FILE_COW;
	if (mapping & FL_MAP_SHMEM)
		return FL_KIND_SHMEM;
	return write ? FL_KIND_FILE_WRITE : FL_KIND_FILE;
}

enum fl_kind fl_fault_kind(u32 facts, u32 mapping)
{
	if (facts & FL_FAULT_INVALID)
		return FL_KIND_INVALID;
	if (facts & FL_FAULT_UFFD)
		return FL_KIND_UFFD;
	if ((facts & FL_FAULT_SWAP_LOOKUP) &&
	    ((facts & FL_FAULT_SWAP_ENTRY) || (mapping & FL_MAP_SHMEM)))
		return FL_KIND_SWAP;
	if (facts & FL_FAULT_NUMA)
		return FL_KIND_NUMA;
	if ((facts & FL_FAULT_HUGE) || (mapping & FL_MAP_HUGETLB))
		return FL_KIND_HUGE;
	/* No memory; a page that was being migrated; or a read of one that was there all along. */
	if ((facts & (FL_FAULT_OOM | FL_FAULT_SWAP_ENTRY)) ||
	    (facts & (FL_FAULT_PRESENT | FL_FAULT_WRITE)) == FL_FAULT_PRESENT)
		return FL_KIND_OTHER;
	if (mapping & FL_MAP_FILE)
		return file_kind(facts, mapping);
	if (mapping & FL_MAP_ANON)
		return facts & FL_FAULT_PRESENT ? FL_KIND_COW : FL_KIND_ANON;
	return FL_KIND_OTHER;
}

enum fl_region fl_fault_region(u32 facts, u32 mapping)
{
	if (mapping & FL_MAP_FILE)
		return FL_REGION_FILE;
	if (mapping & FL_MAP_STACK)
		return FL_REGION_STACK;
	if (mapping & FL_MAP_HEAP)
		return FL_REGION_HEAP;
	if (mapping & FL_MAP_ANON)
		return FL_REGION_ANON;
	return facts & FL_FAULT_MAPPED ? FL_REGION_SPECIAL : FL_REGION_UNKNOWN;
}

u16 fl_fault_flags(u32 facts, u32 mapping)
{
	static const struct {
		u32 fact;
		u16 flag;
	} same[] = {
		{ FL_FAULT_PRESENT, FL_WAS_PRESENT },	 { FL_FAULT_MAJOR, FL_WAS_MAJOR },
		{ FL_FAULT_MAPPED, FL_WAS_HANDLED },	 { FL_FAULT_FIXED_UP, FL_WAS_FIXED_UP },
		{ FL_FAULT_ATOMIC, FL_WAS_ATOMIC },	 { FL_FAULT_REFAULT, FL_WAS_REFAULT },
		{ FL_FAULT_WAS_ZERO, FL_WAS_ZERO_PAGE }, { FL_FAULT_COPIED, FL_WAS_COPIED },
		{ FL_FAULT_REUSED, FL_WAS_REUSED },	 { FL_FAULT_WAS_FILE, FL_WAS_FILE_PAGE },
	};
	u16 flags = mapping & FL_MAP_SHARED ? FL_WAS_SHARED : 0;

#pragma GCC unroll 16
	for (size_t i = 0; i < ARRAY_SIZE(same); i++)
		flags |= facts & same[i].fact ? same[i].flag : 0;
	return flags;
}
