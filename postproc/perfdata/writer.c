// SPDX-License-Identifier: GPL-2.0
#include "perfdata/writer.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "symbols/binary.h"
#include "symbols/elf_file.h"

#define ALIGNMENT 8

static size_t padding_for(size_t size)
{
	return -size % ALIGNMENT;
}

static void add_zeros(struct fl_buf *out, size_t count)
{
	memset(fl_buf_reserve(out, count), 0, count);
	out->size += count;
}

/* @text may be NULL. The kernel's own types end in a trailer, which here says "long ago". */
static void add_record(struct fl_buf *out, u32 type, u16 misc, const void *body, size_t size,
		       const char *text)
{
	size_t text_size = text ? strlen(text) + 1 : 0;
	size_t zeros = padding_for(size + text_size);
	struct perf_event_header header = { .type = type, .misc = misc };

	if (type < FL_PERF_FIRST_TOOL_RECORD)
		zeros += sizeof(u64) * __builtin_popcount(FL_PT_SAMPLE_TYPE);
	header.size = sizeof(header) + size + text_size + zeros;
	fl_buf_add(out, &header, sizeof(header));
	fl_buf_add(out, body, size);
	fl_buf_add(out, text, text_size);
	add_zeros(out, zeros);
}

static void add_text_feature(struct fl_buf *out, enum fl_perf_feature feature, const char *text)
{
	const struct __attribute__((packed)) {
		u64 feature;
		u32 size;
	} body = { feature, strlen(text) + 1 };

	add_record(out, FL_PERF_FEATURE, 0, &body, sizeof(body), text);
}

#ifdef __x86_64__
static u64 read_tsc(void)
{
	return __builtin_ia32_rdtsc();
}

/* The model says which errata the decoder has to allow for. */
static void add_cpu_model(struct fl_buf *out)
{
	u32 vendor[4] = {}, signature = 0, unused, family, model;
	char text[64];

	__get_cpuid(0, &unused, &vendor[0], &vendor[2], &vendor[1]);
	__get_cpuid(1, &signature, &unused, &unused, &unused);
	family = signature >> 8 & 0xf;
	model = (signature >> 4 & 0xf) | (family >= 6 ? signature >> 12 & 0xf0 : 0);
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	snprintf(text, sizeof(text), "%s,%u,%u,%u", (const char *)vendor, family, model,
		 signature & 0xf);
	add_text_feature(out, FL_PERF_FEATURE_CPUID, text);
}
#else
/* Only x86 has PT, so these are never reached. */
static u64 read_tsc(void)
{
	return 0;
}

static void add_cpu_model(struct fl_buf *out)
{
}
#endif

void fl_pt_add_preamble(struct fl_buf *out, const struct perf_event_attr *attr,
			const struct fl_perf_pt_info *info)
{
	const u64 header_size = FL_PERF_PIPED_HEADER_SIZE;
	struct utsname machine;

	fl_buf_add_string(out, FL_PERF_MAGIC);
	fl_buf_add(out, &header_size, sizeof(header_size));
	add_record(out, FL_PERF_ATTR, 0, attr, attr->size, NULL);
	if (!uname(&machine)) {
		add_text_feature(out, FL_PERF_FEATURE_HOSTNAME, machine.nodename);
		add_text_feature(out, FL_PERF_FEATURE_OSRELEASE, machine.release);
	}
	add_cpu_model(out);
	add_record(out, FL_PERF_AUXTRACE_INFO, 0, info, sizeof(*info), NULL);
}

size_t fl_pt_add_trace_header(struct fl_buf *out, u32 index, s32 cpu, u64 offset, size_t size)
{
	const struct fl_perf_auxtrace body = { .size = size + padding_for(size),
					       .offset = offset,
					       .reference = read_tsc(),
					       .index = index,
					       .tid = FL_NO_ID,
					       .cpu = cpu };

	add_record(out, FL_PERF_AUXTRACE, 0, &body, sizeof(body), NULL);
	return padding_for(size);
}

static void list_numbers(const char *path, struct fl_pt_ids *ids)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		long id = strtol(entry->d_name, NULL, 10);

		if (id > 0)
			*fl_vec_push(ids) = id;
	}
	closedir(directory);
}

void fl_pt_list_threads(const char *proc, s32 pid, struct fl_pt_ids *tids)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/task", proc, pid);
	list_numbers(path, tids);
}

static void add_thread(struct fl_buf *out, const char *proc, s32 pid, s32 tid)
{
	const s32 ids[] = { pid, tid };
	char path[PATH_MAX], comm[80];
	FILE *file;
	size_t size;

	snprintf(path, sizeof(path), "%s/%d/task/%d/comm", proc, pid, tid);
	file = fopen(path, "re");
	if (!file)
		return;
	size = fread(comm, 1, sizeof(comm), file);
	fclose(file);
	if (!size)
		return;
	comm[size - 1] = '\0'; /* in place of the newline */
	add_record(out, PERF_RECORD_COMM, 0, ids, sizeof(ids), comm);
}

/* Through map_files, which reaches the file even if it was deleted or is in another namespace. */
static u8 read_build_id(const char *proc, s32 pid, u64 start, u64 end, u8 *id)
{
	u8 whole[FL_MAX_BUILD_ID], size;
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%d/map_files/%llx-%llx", proc, pid, start, end);
	fd = fl_open_regular(path);
	if (fd < 0)
		return 0;
	size = fl_read_build_id(fd, whole);
	close(fd);
	if (size > FL_PERF_BUILD_ID_SIZE)
		return 0;
	memcpy(id, whole, size);
	return size;
}

static char *next_field(char *text)
{
	text += strcspn(text, " \n");
	return text + strspn(text, " ");
}

/* "START-END r-xp OFFSET DEVICE INODE PATH" */
static void add_mapping(struct fl_buf *out, const char *proc, s32 pid, char *line)
{
	struct {
		s32 pid, tid;
		u64 start, size, offset;
		u8 id_size, reserved[3], id[FL_PERF_BUILD_ID_SIZE];
		u32 protection, flags;
	} body = { pid, pid, .protection = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE };
	char *permissions = next_field(line), *offset = next_field(permissions), *next;
	char *path = next_field(next_field(next_field(offset)));

	body.start = strtoull(line, &next, 16);
	if (*next != '-' || offset - permissions < 4 || permissions[2] != 'x')
		return;
	body.size = strtoull(next + 1, NULL, 16) - body.start;
	body.offset = strtoull(offset, NULL, 16);
	body.id_size = read_build_id(proc, pid, body.start, body.start + body.size, body.id);
	path[FL_MIN(strcspn(path, "\n"), PATH_MAX)] = '\0';
	add_record(out, PERF_RECORD_MMAP2,
		   PERF_RECORD_MISC_USER | (body.id_size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
		   &body, sizeof(body), *path ? path : "//anon");
}

static void add_process(struct fl_buf *out, const char *proc, s32 pid)
{
	struct fl_pt_ids tids = {};
	char path[PATH_MAX], *line = NULL;
	size_t capacity = 0;
	FILE *maps;

	fl_pt_list_threads(proc, pid, &tids);
	fl_vec_for_each(tid, &tids)
		add_thread(out, proc, pid, *tid);
	fl_vec_deinit(&tids);
	snprintf(path, sizeof(path), "%s/%d/maps", proc, pid);
	maps = fopen(path, "re");
	if (!maps)
		return;
	while (getline(&line, &capacity, maps) > 0)
		add_mapping(out, proc, pid, line);
	free(line);
	fclose(maps);
}

void fl_pt_add_processes(struct fl_buf *out, const char *proc, s32 pid)
{
	struct fl_pt_ids pids = {};

	if (pid == FL_NO_ID)
		list_numbers(proc, &pids);
	else
		*fl_vec_push(&pids) = pid;
	fl_vec_for_each(each, &pids)
		add_process(out, proc, *each);
	fl_vec_deinit(&pids);
}
