// SPDX-License-Identifier: GPL-2.0
#include "pt/code.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/context.h"
#include "pt/kernel.h"
#include "symbols/elf_file.h"
#include "symbols/kernel_text.h"

#define PAGE 4096ULL

static void use_binary(struct fl_pt_file *file, struct fl_binary *binary, const char *path)
{
	file->binary = binary;
	file->found = path;
	file->bytes = fl_binary_bytes(binary, &file->size);
}

static bool has_build_id_of(const struct fl_file *file, int fd)
{
	u8 id[FL_MAX_BUILD_ID] = {};

	return !file->build_id_size || !fl_read_build_id(fd, id) ||
	       !memcmp(id, file->build_id, file->build_id_size);
}

bool fl_pt_code_use_path(struct fl_pt_code *code, struct fl_pt_file *file, const char *path)
{
	int fd = path ? fl_open_regular(path) : -1;
	struct fl_binary *binary;
	struct fl_error why;

	if (fd < 0)
		return false;
	if (!has_build_id_of(&file->file, fd)) {
		fl_fail(&why, FL_E_UNSUPPORTED, "%s: its build id differs from the one recorded",
			path);
		file->problem = fl_intern(FL_GLOBAL, why.text);
	} else if (!fl_binary_open_fd(FL_GLOBAL, fd, file->file.path, code->binaries.symfs, &binary,
				      &why)) {
		*fl_vec_push(&code->own_binaries) = binary;
		use_binary(file, binary, fl_intern(FL_GLOBAL, path));
	}
	close(fd);
	return file->found;
}

/* libipt takes code only from a file that has a name. The result is interned, or NULL. */
static const char *name_bytes(struct fl_pt_code *code, const void *bytes, size_t size)
{
	int fd = size ? memfd_create("faultline-code", MFD_CLOEXEC) : -1;
	char path[32];

	if (fd < 0)
		return NULL;
	*fl_vec_push(&code->own_fds) = fd;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return write(fd, bytes, size) == (ssize_t)size ? fl_intern(FL_GLOBAL, path) : NULL;
}

bool fl_pt_code_use_bytes(struct fl_pt_code *code, struct fl_pt_file *file, const void *bytes,
			  size_t size)
{
	return fl_pt_code_use_path(code, file, name_bytes(code, bytes, size));
}

char *fl_pt_cache_path(const struct fl_file *file, const char *leaf)
{
	const char *home = getenv("HOME");
	char *by_id, *path;

	if (!home || !file->build_id_size)
		return NULL;
	by_id = fl_build_id_path(file->build_id, file->build_id_size);
	path = fl_asprintf("%s/.debug/%s/%s", home, by_id, leaf);
	free(by_id);
	return path;
}

static bool use_new_path(struct fl_pt_code *code, struct fl_pt_file *file, char *path)
{
	bool used = fl_pt_code_use_path(code, file, path);

	free(path);
	return used;
}

static void find_vdso(struct fl_pt_code *code, struct fl_pt_file *file)
{
	const struct fl_source *saved = &code->trace->saved.vdso;
	const char *symfs = code->binaries.symfs;
	const void *own;
	size_t size;

	if (fl_pt_code_use_bytes(code, file, saved->data, saved->size) ||
	    (symfs && use_new_path(code, file, fl_asprintf("%s/[vdso]", symfs))) ||
	    use_new_path(code, file, fl_pt_cache_path(&file->file, "vdso")))
		return;
	own = fl_own_vdso(&size);
	/* With no build id to check, perf makes the same guess. A wrong one shows as gaps. */
	if (!fl_pt_code_use_bytes(code, file, own, size))
		file->problem = "";
}

static void find_file(struct fl_pt_code *code, struct fl_pt_file *file)
{
	struct fl_binary *binary = fl_binary_cache_seek(&code->binaries, &file->file,
							&file->problem);

	if (binary)
		use_binary(file, binary, file->problem);
	else if (!strcmp(file->file.path, "[vdso]"))
		find_vdso(code, file);
}

static void add_segments(struct fl_pt_code *code, struct fl_pt_file *file, u64 address)
{
	size_t count;
	const struct fl_segment *segments = fl_binary_segments(file->binary, &count);
	u64 low = count ? segments[0].address & -PAGE : 0, shift = address - low;

	/* A program that was linked for one address cannot run at another. The kernel can. */
	if (!address || (low && !fl_pt_is_kernel(low) &&
			 shift < segments[count - 1].address + segments[count - 1].size - low))
		shift = 0;
	for (const struct fl_segment *segment = segments; segment < segments + count; segment++) {
		u64 start = segment->address + shift;

		if (segment->executable && start + segment->size > start)
			*fl_vec_push(&code->images.mappings) = (struct fl_pt_mapping){
				start, start + segment->size, segment->offset, file
			};
	}
}

static enum fl_status add_plain_image(struct fl_pt_code *code, struct fl_pt_file *file, u64 address,
				      struct fl_error *err)
{
	struct fl_source *source = fl_vec_push(&code->own_sources);
	enum fl_status status = fl_source_open(FL_GLOBAL, source, file->file.path, err);

	if (status)
		return status;
	file->found = name_bytes(code, source->data, source->size);
	file->bytes = source->data;
	file->size = source->size;
	*fl_vec_push(&code->images.mappings) =
		(struct fl_pt_mapping){ address, fl_add_saturating(address, file->size), 0, file };
	return FL_OK;
}

/* "FILE@ADDRESS", with the address in hexadecimal as in /proc/PID/maps. */
static enum fl_status add_image(struct fl_pt_code *code, const char *text, struct fl_error *err)
{
	struct fl_pt_file *file = fl_arena_alloc(&code->trace->arena, sizeof(*file));
	const char *at = strrchr(text, '@');
	char *end = NULL;
	u64 address;

	errno = 0;
	address = at && at[1] != '-' ? strtoull(at + 1, &end, 16) : 0;
	if (!end || end == at + 1 || *end || errno || at == text)
		return fl_fail(err, FL_E_USAGE,
			       "--image %s: give FILE@ADDRESS, such as a.out@0x400000", text);
	file->file.path = fl_intern_bytes(FL_GLOBAL, text, at - text);
	file->problem = "";
	if (access(file->file.path, R_OK))
		return fl_fail_errno(err, "--image %s", file->file.path);
	if (!fl_pt_code_use_path(code, file, file->file.path))
		return add_plain_image(code, file, address, err);
	add_segments(code, file, address);
	return FL_OK;
}

static int by_time(const void *left, const void *right)
{
	const struct fl_pt_poke *a = left, *b = right;

	return FL_COMPARE(a->tsc, b->tsc) ?: FL_COMPARE(a->offset, b->offset);
}

static int by_place_then_time(const void *left, const void *right)
{
	const struct fl_pt_poke *a = left, *b = right;

	return FL_COMPARE(a->address, b->address) ?: by_time(a, b);
}

static void index_pokes(struct fl_pt_code *code)
{
	struct fl_pt_trace *trace = code->trace;

	code->poke_file = (struct fl_pt_file){
		.file.path = code->kernel_file.file.path,
		.found = name_bytes(code, trace->poke_bytes.data, trace->poke_bytes.size),
		.problem = "",
		.bytes = trace->poke_bytes.data,
		.size = trace->poke_bytes.size,
	};
	fl_vec_sort(&trace->pokes, by_place_then_time);
	fl_vec_for_each(poke, &trace->pokes)
		*fl_vec_push(&code->pokes_by_time) = *poke;
	fl_vec_sort(&code->pokes_by_time, by_time);
}

enum fl_status fl_pt_code_open(struct fl_pt_code *code, struct fl_pt_trace *trace,
			       struct fl_error *err)
{
	const struct fl_read_options *options = trace->options;
	enum fl_status status = FL_OK;
	struct fl_pt_file *file;

	code->trace = trace;
	code->binaries.context = FL_GLOBAL;
	code->binaries.symfs = options->symfs;
	for (size_t i = 0; !status && i < options->image_count; i++)
		status = add_image(code, options->images[i], err);
	if (!status)
		status = fl_pt_find_kernel(code, err);
	if (status)
		return status;
	fl_map_for_each(file, &trace->files)
		find_file(code, file);
	index_pokes(code);
	return FL_OK;
}

void fl_pt_code_close(struct fl_pt_code *code)
{
	fl_vec_for_each(binary, &code->own_binaries)
		fl_binary_close(*binary);
	fl_vec_for_each(source, &code->own_sources)
		fl_source_close(source);
	fl_vec_for_each(fd, &code->own_fds)
		close(*fd);
	fl_vec_deinit(&code->own_binaries);
	fl_vec_deinit(&code->own_sources);
	fl_vec_deinit(&code->own_fds);
	fl_vec_deinit(&code->images.mappings);
	fl_vec_deinit(&code->kernel.mappings);
	fl_vec_deinit(&code->pokes_by_time);
	fl_kallsyms_destroy(code->kallsyms);
	fl_binary_cache_deinit(&code->binaries);
}

bool fl_pt_code_find(const struct fl_pt_code *code, const struct fl_pt_space *space, u64 address,
		     struct fl_pt_mapping *found)
{
	const struct fl_pt_file *file;

	if (!fl_pt_space_find(&code->images, address, found) &&
	    !fl_pt_space_find(fl_pt_is_kernel(address) ? &code->kernel : space, address, found))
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
static struct fl_pt_mapping poked_bytes(const struct fl_pt_code *code,
					const struct fl_pt_poke *last, u64 tsc)
{
	const struct fl_pt_poke *poke = last, *first = code->trace->pokes.items;
	struct fl_pt_mapping bytes = { .start = last->address };
	bool done;

	while (poke->tsc > tsc && poke > first && poke[-1].address == poke->address)
		poke--;
	done = poke->tsc <= tsc;
	bytes.end = bytes.start + (done ? poke->new_size : poke->old_size);
	bytes.offset = poke->offset + (done ? poke->old_size : 0);
	bytes.file = &code->poke_file;
	return bytes;
}

bool fl_pt_code_find_at(const struct fl_pt_code *code, const struct fl_pt_space *space, u64 address,
			u64 tsc, struct fl_pt_mapping *found)
{
	const struct fl_pt_trace *trace = code->trace;
	u64 low = 0, high = UINT64_MAX;

	if (trace->pokes.count && fl_pt_is_kernel(address)) {
		size_t next = fl_pt_last_at(&trace->pokes, address, address);

		if (trace->pokes.items[next].address <= address) {
			*found = poked_bytes(code, &trace->pokes.items[next++], tsc);
			if (fl_pt_mapping_has(found, address))
				return true;
			low = found->end;
		}
		if (next < trace->pokes.count)
			high = trace->pokes.items[next].address;
	}
	if (!fl_pt_code_find(code, space, address, found))
		return false;
	fl_pt_mapping_clip(found, low, high);
	return true;
}

u64 fl_pt_next_poke(const struct fl_pt_code *code, u64 tsc)
{
	size_t next = fl_pt_last_at(&code->pokes_by_time, tsc, tsc);

	if (next < code->pokes_by_time.count && code->pokes_by_time.items[next].tsc <= tsc)
		next++;
	return next < code->pokes_by_time.count ? code->pokes_by_time.items[next].tsc : UINT64_MAX;
}
