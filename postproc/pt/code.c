// SPDX-License-Identifier: GPL-2.0
#include "pt/code.h"

#include <errno.h>
#include <unistd.h>

#define PAGE 4096ULL

static void add_segments(struct fl_pt_code *code, struct fl_perf_file *file, u64 address)
{
	size_t count;
	const struct fl_segment *segments = fl_binary_segments(file->binary, &count);
	u64 low = count ? segments[0].address & -PAGE : 0, shift = address - low;

	/* A program that was linked for one address cannot run at another. The kernel can. */
	if (!address || (low && !fl_perf_is_kernel(low) &&
			 shift < segments[count - 1].address + segments[count - 1].size - low))
		shift = 0;
	for (const struct fl_segment *segment = segments; segment < segments + count; segment++) {
		u64 start = segment->address + shift;

		if (segment->executable && start + segment->size > start)
			*fl_vec_push(&code->images.mappings) = (struct fl_perf_mapping){
				start, start + segment->size, segment->offset, file
			};
	}
}

static enum fl_status add_plain_image(struct fl_pt_code *code, struct fl_perf_file *file,
				      u64 address, struct fl_error *err)
{
	struct fl_source *source = fl_vec_push(&code->plain_images);
	enum fl_status status = fl_source_open(code->trace->recording->context, source,
					       file->file.path, err);

	if (status)
		return status;
	file->found = file->file.path;
	file->bytes = source->data;
	file->size = source->size;
	*fl_vec_push(&code->images.mappings) = (struct fl_perf_mapping){
		address, fl_add_saturating(address, file->size), 0, file
	};
	return FL_OK;
}

/* "FILE@ADDRESS", with the address in hexadecimal as in /proc/PID/maps. */
static enum fl_status add_image(struct fl_pt_code *code, const char *text, struct fl_error *err)
{
	struct fl_perf_file *file = fl_arena_alloc(&code->trace->data->arena, sizeof(*file));
	const char *at = strrchr(text, '@');
	char *end = NULL;
	u64 address;

	errno = 0;
	address = at && at[1] != '-' ? strtoull(at + 1, &end, 16) : 0;
	if (!end || end == at + 1 || *end || errno || at == text)
		return fl_fail(err, FL_E_USAGE,
			       "--image %s: give FILE@ADDRESS, such as a.out@0x400000", text);
	file->file.path = fl_intern_bytes(code->trace->recording->context, text, at - text);
	file->problem = "";
	if (access(file->file.path, R_OK))
		return fl_fail_errno(err, "--image %s", file->file.path);
	if (!fl_perf_use_path(&code->binaries, file, file->file.path))
		return add_plain_image(code, file, address, err);
	add_segments(code, file, address);
	return FL_OK;
}

static int by_time(const void *left, const void *right)
{
	const struct fl_perf_poke *a = left, *b = right;

	return FL_COMPARE(a->tsc, b->tsc) ?: FL_COMPARE(a->offset, b->offset);
}

static int by_place_then_time(const void *left, const void *right)
{
	const struct fl_perf_poke *a = left, *b = right;

	return FL_COMPARE(a->address, b->address) ?: by_time(a, b);
}

static void index_pokes(struct fl_pt_code *code)
{
	struct fl_perf_aux *aux = &code->trace->data->aux;

	code->poke_file = (struct fl_perf_file){
		.file.path = code->kernel.file.file.path,
		.found = code->kernel.file.file.path,
		.problem = "",
		.bytes = aux->poke_bytes.data,
		.size = aux->poke_bytes.size,
	};
	fl_vec_sort(&aux->pokes, by_place_then_time);
	fl_vec_for_each(poke, &aux->pokes)
		*fl_vec_push(&code->pokes_by_time) = *poke;
	fl_vec_sort(&code->pokes_by_time, by_time);
}

enum fl_status fl_pt_code_open(struct fl_pt_code *code, struct fl_pt_trace *trace,
			       const struct fl_perf_saved *saved, struct fl_error *err)
{
	const struct fl_read_options *options = trace->options;
	enum fl_status status = FL_OK;
	struct fl_perf_file *file;

	code->trace = trace;
	code->binaries.cache.context = trace->recording->context;
	code->binaries.cache.symfs = options->symfs;
	for (size_t i = 0; !status && i < options->image_count; i++)
		status = add_image(code, options->images[i], err);
	if (!status)
		status = fl_pt_kernel_find(&code->kernel, trace, saved, &code->binaries, err);
	if (status)
		return status;
	fl_map_for_each(file, &trace->data->files) {
		if (!strcmp(file->file.path, FL_PERF_VDSO_NAME))
			fl_perf_find_vdso(&code->binaries, file, &saved->vdso);
		else
			fl_perf_find_file(&code->binaries, file);
	}
	index_pokes(code);
	return FL_OK;
}

void fl_pt_code_close(struct fl_pt_code *code)
{
	fl_vec_for_each(source, &code->plain_images)
		fl_source_close(source);
	fl_vec_deinit(&code->plain_images);
	fl_vec_deinit(&code->images.mappings);
	fl_vec_deinit(&code->pokes_by_time);
	fl_pt_kernel_deinit(&code->kernel);
	fl_perf_binaries_deinit(&code->binaries);
}

bool fl_pt_code_find(const struct fl_pt_code *code, const struct fl_perf_space *space, u64 address,
		     struct fl_perf_mapping *found)
{
	const struct fl_perf_file *file;

	if (!fl_perf_space_find(&code->images, address, found) &&
	    !fl_perf_space_find(fl_perf_is_kernel(address) ? &code->kernel.space : space, address,
				found))
		return false;
	file = found->file;
	if (!file->found)
		return true;
	/* A mapping is whole pages, and the file need not be. */
	if (found->offset >= file->size)
		return false;
	found->end = found->start + FL_MIN(found->end - found->start, file->size - found->offset);
	return address < found->end;
}

/* The bytes that lay at @last's address at @tsc. @last is the latest change there. */
static struct fl_perf_mapping poked_bytes(const struct fl_pt_code *code,
					  const struct fl_perf_poke *last, u64 tsc)
{
	const struct fl_perf_poke *poke = last, *first = code->trace->data->aux.pokes.items;
	struct fl_perf_mapping bytes = { .start = last->address };
	bool done;

	while (poke->tsc > tsc && poke > first && poke[-1].address == poke->address)
		poke--;
	done = poke->tsc <= tsc;
	bytes.end = bytes.start + (done ? poke->new_size : poke->old_size);
	bytes.offset = poke->offset + (done ? poke->old_size : 0);
	bytes.file = &code->poke_file;
	return bytes;
}

bool fl_pt_code_find_at(const struct fl_pt_code *code, const struct fl_perf_space *space,
			u64 address, u64 tsc, struct fl_perf_mapping *found)
{
	const struct fl_perf_aux *aux = &code->trace->data->aux;
	u64 low = 0, high = UINT64_MAX;

	if (aux->pokes.count && fl_perf_is_kernel(address)) {
		size_t next = fl_perf_last_at(&aux->pokes, address, address);

		if (aux->pokes.items[next].address <= address) {
			*found = poked_bytes(code, &aux->pokes.items[next++], tsc);
			if (fl_perf_mapping_has(found, address))
				return true;
			low = found->end;
		}
		if (next < aux->pokes.count)
			high = aux->pokes.items[next].address;
	}
	if (!fl_pt_code_find(code, space, address, found))
		return false;
	fl_perf_mapping_clip(found, low, high);
	return true;
}

u64 fl_pt_next_poke(const struct fl_pt_code *code, u64 tsc)
{
	size_t next = fl_perf_last_at(&code->pokes_by_time, tsc, tsc);

	if (next < code->pokes_by_time.count && code->pokes_by_time.items[next].tsc <= tsc)
		next++;
	return next < code->pokes_by_time.count ? code->pokes_by_time.items[next].tsc : UINT64_MAX;
}
