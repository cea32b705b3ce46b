// SPDX-License-Identifier: GPL-2.0
#include "symbols/kernel_text.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PAGE 4096ULL
/* A symbol reaches to the next one, which after a module's last function can be far away. */
#define MAX_FUNCTION (128U << 10)
#define MAX_SEGMENTS (PN_XNUM - 1)

struct segments {
	FL_VEC(Elf64_Phdr) list;
};

static void add_range(struct segments *wanted, u64 start, u64 size)
{
	Elf64_Phdr *last = wanted->list.count ? &wanted->list.items[wanted->list.count - 1] : NULL;
	u64 end = (start + size + PAGE - 1) & -PAGE;

	start &= -PAGE;
	if (last && start <= last->p_vaddr + last->p_filesz)
		last->p_filesz = FL_MAX(last->p_filesz, end - last->p_vaddr);
	else if (wanted->list.count < MAX_SEGMENTS)
		*fl_vec_push(&wanted->list) = (Elf64_Phdr){ .p_vaddr = start,
							    .p_filesz = end - start };
}

/* The kernel proper has more code, after _etext, but frees it once it has booted. */
static void find_code(const struct fl_kallsyms *symbols, struct segments *wanted)
{
	const struct fl_kernel_symbol *start = fl_kallsyms_find_name(symbols, "_stext");
	const struct fl_kernel_symbol *end = fl_kallsyms_find_name(symbols, "_etext");
	const struct fl_kernel_symbol *symbol;

	for (size_t i = 0; (symbol = fl_kallsyms_at(symbols, i)); i++) {
		if (symbol == start && end && end->address > start->address)
			add_range(wanted, start->address, end->address - start->address);
		else if (symbol->size && (symbol->module || !start || !end))
			add_range(wanted, symbol->address, FL_MIN(symbol->size, MAX_FUNCTION));
	}
}

static bool read_at(int fd, void *bytes, size_t size, u64 offset)
{
	for (ssize_t got; size; size -= got, offset += got, bytes = (u8 *)bytes + got) {
		got = pread(fd, bytes, size, offset);
		if (got <= 0)
			return false;
	}
	return true;
}

static bool read_segments(int fd, struct segments *present)
{
	Elf64_Ehdr header;

	if (!read_at(fd, &header, sizeof(header), 0) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
		return false;
	fl_vec_reserve(&present->list, header.e_phnum);
	present->list.count = header.e_phnum;
	return read_at(fd, present->list.items, header.e_phnum * sizeof(Elf64_Phdr),
		       header.e_phoff);
}

/* Leaves @range as PT_NULL if the kernel does not show it. */
static void copy_range(int fd, const struct segments *present, Elf64_Phdr *range,
		       struct fl_buf *out)
{
	fl_vec_for_each(segment, &present->list) {
		u64 within = range->p_vaddr - segment->p_vaddr, size;

		if (segment->p_type != PT_LOAD || within >= segment->p_filesz)
			continue;
		size = FL_MIN(range->p_filesz, segment->p_filesz - within);
		if (!read_at(fd, fl_buf_reserve(out, size), size, segment->p_offset + within))
			continue;
		*range = (Elf64_Phdr){ PT_LOAD, PF_R | PF_X, out->size, range->p_vaddr,
				       0,	size,	     size,	1 };
		out->size += size;
		return;
	}
}

static bool copy_code(int fd, const struct segments *present, struct segments *wanted,
		      struct fl_buf *out)
{
	size_t table_size = wanted->list.count * sizeof(Elf64_Phdr);
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = wanted->list.count,
	};

	if (!wanted->list.count)
		return false;
	fl_buf_add(out, &header, sizeof(header));
	fl_buf_add(out, wanted->list.items, table_size);
	fl_vec_for_each(range, &wanted->list)
		copy_range(fd, present, range, out);
	memcpy(out->data + sizeof(header), wanted->list.items, table_size);
	return out->size > sizeof(header) + table_size;
}

enum fl_status fl_copy_kernel_text(const char *kcore, const struct fl_kallsyms *symbols,
				   struct fl_buf *out, struct fl_error *err)
{
	struct segments present = {}, wanted = {};
	int fd = open(kcore, O_RDONLY | O_CLOEXEC);
	enum fl_status status = FL_OK;

	if (fd < 0)
		return fl_fail_errno(err, "%s", kcore);
	find_code(symbols, &wanted);
	if (!read_segments(fd, &present) || !copy_code(fd, &present, &wanted, out))
		status = fl_fail(err, FL_E_UNSUPPORTED, "%s: does not show the kernel's code",
				 kcore);
	fl_vec_deinit(&present.list);
	fl_vec_deinit(&wanted.list);
	close(fd);
	return status;
}

const void *fl_own_vdso(size_t *size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over. */
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	/* The section headers come last. */
	*size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
	return header;
}
