// SPDX-License-Identifier: GPL-2.0
#include "guest_state.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096UL
#define RING_SIZE (PAGE + 16 * PAGE)

enum { KERNEL_TEXT, MODULE_TEXT, NR_SEGMENTS };

static char buffer[64 * PAGE];

static int must_open(const char *path, int flags)
{
	int fd = open(path, flags, 0644);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static int create(const char *path)
{
	return must_open(path, O_WRONLY | O_CREAT | O_TRUNC);
}

static void write_all(int fd, const void *data, size_t size)
{
	if (write(fd, data, size) != (ssize_t)size)
		err(1, "write");
}

static void read_at(int fd, void *data, size_t size, off_t offset)
{
	if (pread(fd, data, size, offset) != (ssize_t)size)
		err(1, "/proc/kcore");
}

const void *fl_start_sideband(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_IDENTIFIER,
		.sample_id_all = 1,
		.context_switch = 1,
		.task = 1,
		.comm = 1,
		.comm_exec = 1,
		.mmap = 1,
		.mmap2 = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
	const struct perf_event_mmap_page *ring;

	if (fd < 0)
		err(1, "perf_event_open");
	ring = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "perf's ring");
	if (!ring->cap_user_time_zero)
		errx(1, "perf's clock is not the TSC in this guest");
	return ring;
}

void fl_save_sideband(const void *ring)
{
	const volatile struct perf_event_mmap_page *control = ring;
	size_t size = PAGE + control->data_head;
	int out = create("sideband");

	write_all(out, ring, size);
	close(out);
}

/* Through a large buffer, since each write to the host is slow. */
static void copy_file(const char *from, const char *to)
{
	int in = must_open(from, O_RDONLY), out = create(to);
	size_t used = 0;
	ssize_t size;

	while ((size = read(in, buffer + used, sizeof(buffer) - used)) > 0) {
		used += size;
		if (used == sizeof(buffer)) {
			write_all(out, buffer, used);
			used = 0;
		}
	}
	if (size < 0)
		err(1, "%s", from);
	write_all(out, buffer, used);
	close(in);
	close(out);
}

/* Copy kallsyms, and fit each segment around its functions. Trampolines count as modules. */
static void save_symbols(Elf64_Phdr *segments)
{
	FILE *in = fopen("/proc/kallsyms", "r"), *out = fopen("kallsyms", "w");
	Elf64_Addr start[NR_SEGMENTS] = { -1UL, -1UL }, end[NR_SEGMENTS] = { 0 };
	char line[1024];

	if (!in || !out || setvbuf(out, buffer, _IOFBF, sizeof(buffer)))
		err(1, "kallsyms");
	while (fgets(line, sizeof(line), in)) {
		char *rest;
		Elf64_Addr page = strtoul(line, &rest, 16) & -PAGE;
		int i = strchr(rest, '[') ? MODULE_TEXT : KERNEL_TEXT;

		fputs(line, out);
		if (i == MODULE_TEXT ? rest[1] != 't' && rest[1] != 'T' :
				       strcmp(rest, " T _stext\n") && strcmp(rest, " T _etext\n"))
			continue;
		if (page < start[i])
			start[i] = page;
		if (page + 2 * PAGE > end[i])
			end[i] = page + 2 * PAGE;
	}
	fclose(in);
	if (fclose(out) || !end[KERNEL_TEXT] || !end[MODULE_TEXT])
		errx(1, "cannot save kallsyms, or it lacks the kernel or the modules");
	for (int i = 0; i < NR_SEGMENTS; i++)
		segments[i] = (Elf64_Phdr){ .p_type = PT_LOAD,
					    .p_flags = PF_R | PF_X,
					    .p_vaddr = start[i],
					    .p_filesz = end[i] - start[i],
					    .p_memsz = end[i] - start[i] };
}

static off_t offset_in_kcore(int kcore, const Elf64_Ehdr *header, Elf64_Addr address)
{
	for (int i = 0; i < header->e_phnum; i++) {
		Elf64_Phdr segment;

		read_at(kcore, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment));
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
			return segment.p_offset + (address - segment.p_vaddr);
	}
	errx(1, "/proc/kcore has nothing at %#lx", address);
}

static void copy_range(int kcore, off_t offset, size_t left, int out)
{
	while (left) {
		size_t size = left < sizeof(buffer) ? left : sizeof(buffer);

		read_at(kcore, buffer, size, offset);
		write_all(out, buffer, size);
		offset += size;
		left -= size;
	}
}

void fl_save_text(void)
{
	int kcore = must_open("/proc/kcore", O_RDONLY), out = create("kcore");
	Elf64_Phdr segments[NR_SEGMENTS];
	Elf64_Ehdr theirs, ours;

	copy_file("/proc/modules", "modules");
	copy_file("/proc/self/maps", "maps");
	save_symbols(segments);
	segments[KERNEL_TEXT].p_offset = PAGE;
	segments[MODULE_TEXT].p_offset = PAGE + segments[KERNEL_TEXT].p_filesz;

	read_at(kcore, &theirs, sizeof(theirs), 0);
	ours = theirs;
	ours.e_phoff = sizeof(ours);
	ours.e_phnum = NR_SEGMENTS;
	write_all(out, &ours, sizeof(ours));
	write_all(out, segments, sizeof(segments));
	if (lseek(out, PAGE, SEEK_SET) < 0)
		err(1, "kcore");
	for (int i = 0; i < NR_SEGMENTS; i++)
		copy_range(kcore, offset_in_kcore(kcore, &theirs, segments[i].p_vaddr),
			   segments[i].p_filesz, out);
	close(kcore);
	close(out);
}
