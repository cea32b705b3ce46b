// SPDX-License-Identifier: GPL-2.0
#include "pt/memory.h"

/* libipt searches its sections one by one, and can number only 65535. */
#define MAX_SECTIONS 4096
#define MAX_IMAGES 1024
/* Sections stay mapped, with four bytes of cache for each of theirs, up to this address space. */
#define MAX_MAPPED (512ULL << 20)

const u8 *fl_pt_memory_read(struct fl_pt_memory *memory, u64 address, size_t *size)
{
	struct fl_pt_mapping *mapping = &memory->recent;

	if (!fl_pt_mapping_has(mapping, address) &&
	    (!fl_pt_code_find_at(memory->code, memory->space, address, memory->tsc, mapping) ||
	     !mapping->file->found)) {
		*mapping = (struct fl_pt_mapping){};
		return NULL;
	}
	*size = mapping->end - address;
	return mapping->file->bytes + fl_pt_mapping_offset(mapping, address);
}

/* libipt asks for what its image lacks. Adding the mapping lets it cache what follows. */
static int on_miss(u8 *buffer, size_t size, const struct pt_asid *asid, uint64_t ip, void *context)
{
	struct fl_pt_memory *memory = context;
	const struct fl_pt_mapping *mapping = &memory->recent;
	size_t left;
	const u8 *bytes = fl_pt_memory_read(memory, ip, &left);
	int id;

	if (!bytes) {
		memory->missed = ip;
		return -pte_nomap;
	}
	id = pt_iscache_add_file(memory->sections, mapping->file->found, mapping->offset,
				 mapping->end - mapping->start, mapping->start);
	if (id > 0)
		pt_image_add_cached(memory->image, memory->sections, id, NULL);
	memory->sections_added++;
	size = FL_MIN(size, left);
	memcpy(buffer, bytes, size);
	return size;
}

void fl_pt_memory_select(struct fl_pt_memory *memory, const struct fl_pt_space *space, u64 tsc)
{
	if (space == memory->space && tsc >= memory->tsc && tsc < memory->valid_until)
		return;
	memory->space = space;
	memory->tsc = tsc;
	memory->valid_until = fl_pt_next_poke(memory->code, tsc);
	memory->recent = (struct fl_pt_mapping){};
	memory->image = NULL;
}

struct pt_image *fl_pt_memory_image(struct fl_pt_memory *memory)
{
	uintptr_t space = (uintptr_t)memory->space;

	memory->image = memory->image ?: fl_map_get(&memory->images, space, memory->valid_until);
	if (memory->image)
		return memory->image;
	if (!memory->sections) {
		memory->sections = pt_iscache_alloc(NULL);
		pt_iscache_set_limit(memory->sections, MAX_MAPPED);
	}
	memory->image = pt_image_alloc(NULL);
	if (memory->image) {
		pt_image_set_callback(memory->image, on_miss, memory);
		fl_map_put(&memory->images, space, memory->valid_until, memory->image);
	}
	return memory->image;
}

void fl_pt_memory_trim(struct fl_pt_memory *memory)
{
	if (memory->sections_added > MAX_SECTIONS || memory->images.count > MAX_IMAGES)
		fl_pt_memory_deinit(memory);
}

void fl_pt_memory_deinit(struct fl_pt_memory *memory)
{
	struct pt_image *image;

	fl_map_for_each(image, &memory->images)
		pt_image_free(image);
	fl_map_deinit(&memory->images);
	pt_iscache_free(memory->sections);
	*memory = (struct fl_pt_memory){ .code = memory->code };
}
