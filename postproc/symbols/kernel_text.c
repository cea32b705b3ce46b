// SPDX-License-Identifier: GPL-2.0
#include "symbols/kernel_text.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/map.h"

/* A symbol reaches to the next one, which after a module's last function can be far away. */
#define MAX_FUNCTION (128U << 10)
#define MAX_SEGMENTS (PN_XNUM - 1)

/* From arch/x86/kernel/alternative.c and the kernel's memory map. */
#define ITS_FIRST_THUNK 32
#define ITS_PAGE_HEAD (ITS_FIRST_THUNK + 5)
#define MODULES_START 0xffffffffa0000000ULL
#define MODULES_END 0xffffffffff000000ULL
#define INT3 0xcc

struct segments {
	FL_VEC(Elf64_Phdr) list;
};

static void add_range(struct segments *wanted, u64 start, u64 size)
{
	Elf64_Phdr *last = wanted->list.count ? &wanted->list.items[wanted->list.count - 1] : NULL;
	u64 end = (start + size + FL_KERNEL_PAGE - 1) & -FL_KERNEL_PAGE;

	start &= -FL_KERNEL_PAGE;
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

/* Returns how many of the @size bytes at @address the kernel shows. */
static u64 read_memory(int fd, const struct segments *present, u64 address, void *bytes, u64 size)
{
	fl_vec_for_each(segment, &present->list) {
		u64 within = address - segment->p_vaddr;
		u64 shown = FL_MIN(size, segment->p_filesz - within);

		if (segment->p_type == PT_LOAD && within < segment->p_filesz &&
		    read_at(fd, bytes, shown, segment->p_offset + within))
			return shown;
	}
	return 0;
}

/* Append @range's bytes to @text, and its offset there. It stays PT_NULL if none are shown. */
static void copy_range(int fd, const struct segments *present, Elf64_Phdr *range,
		       struct fl_buf *text)
{
	u64 size = read_memory(fd, present, range->p_vaddr, fl_buf_reserve(text, range->p_filesz),
			       range->p_filesz);

	*range = (Elf64_Phdr){
		size ? PT_LOAD : PT_NULL, PF_R | PF_X, text->size, range->p_vaddr, 0, size, size, 1
	};
	text->size += size;
}

/* Traps, and then "jmp *REGISTER; int3". FineIBT puts a byte of its own before the jump. */
bool fl_is_its_page(const u8 *page, size_t size)
{
	const u8 *thunk;

	if (size < ITS_PAGE_HEAD || page[0] != INT3 ||
	    memcmp(page, page + 1, ITS_FIRST_THUNK - 1) != 0)
		return false;
	thunk = page + ITS_FIRST_THUNK;
	thunk += *thunk == 0xea || *thunk == 0xd6;
	thunk += *thunk == 0x41; /* for r8 to r15 */
	return thunk[0] == 0xff && (thunk[1] & 0xf8) == 0xe0 && thunk[2] == INT3;
}

/* The target, if the bytes at @code are a call or jump with 32 bits of displacement; or else 0. */
static u64 far_target(const u8 *code, u64 address)
{
	bool conditional = code[0] == 0x0f && (code[1] & 0xf0) == 0x80;
	s32 displacement;

	if (!conditional && code[0] != 0xe8 && code[0] != 0xe9)
		return 0;
	memcpy(&displacement, code + 1 + conditional, sizeof(displacement));
	return address + 1 + conditional + sizeof(displacement) + displacement;
}

/* Add to @pages, by address, each page of the modules' area that @range seems to branch to. */
static void find_targets(const Elf64_Phdr *range, const u8 *text, struct fl_map *pages)
{
	const u8 *code = text + range->p_offset;

	for (u64 at = 0; at + 6 <= range->p_filesz; at++) {
		u64 target = far_target(code + at, range->p_vaddr + at);

		if (target >= MODULES_START && target < MODULES_END)
			fl_map_put(pages, target & -FL_KERNEL_PAGE, 0, pages);
	}
}

static bool is_copied(const struct segments *copied, u64 address)
{
	fl_vec_for_each(range, &copied->list) {
		if (address - range->p_vaddr < range->p_filesz)
			return true;
	}
	return false;
}

/*
 * Nothing lists the pages of ITS thunks, so they are found from the branches to them. Bytes that
 * only look like a branch cost one small read.
 */
static void copy_its_pages(int fd, const struct segments *present, struct segments *copied,
			   struct fl_buf *text)
{
	struct fl_map pages = {};
	u8 head[ITS_PAGE_HEAD];

	fl_vec_for_each(range, &copied->list)
		find_targets(range, text->data, &pages);
	for (size_t i = 0; i < pages.capacity && copied->list.count < MAX_SEGMENTS; i++) {
		Elf64_Phdr page = { .p_vaddr = pages.entries[i].key[0],
				    .p_filesz = FL_KERNEL_PAGE };

		if (!pages.entries[i].value ||
		    !fl_is_its_page(head,
				    read_memory(fd, present, page.p_vaddr, head, sizeof(head))) ||
		    is_copied(copied, page.p_vaddr))
			continue;
		copy_range(fd, present, &page, text);
		*fl_vec_push(&copied->list) = page;
	}
	fl_map_deinit(&pages);
}

static void write_core(struct segments *copied, const struct fl_buf *text, struct fl_buf *out)
{
	size_t table_size = copied->list.count * sizeof(Elf64_Phdr);
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = copied->list.count,
	};

	fl_vec_for_each(range, &copied->list)
		range->p_offset += sizeof(header) + table_size;
	fl_buf_add(out, &header, sizeof(header));
	fl_buf_add(out, copied->list.items, table_size);
	fl_buf_add(out, text->data, text->size);
}

enum fl_status fl_copy_kernel_text(const char *kcore, const struct fl_kallsyms *symbols,
				   struct fl_buf *out, struct fl_error *err)
{
	struct segments present = {}, wanted = {};
	int fd = open(kcore, O_RDONLY | O_CLOEXEC);
	enum fl_status status = FL_OK;
	struct fl_buf text = {};

	if (fd < 0)
		return fl_fail_errno(err, "%s", kcore);
	if (read_segments(fd, &present))
		find_code(symbols, &wanted);
	fl_vec_for_each(range, &wanted.list)
		copy_range(fd, &present, range, &text);
	if (fl_kallsyms_find_name(symbols, "its_return_thunk"))
		copy_its_pages(fd, &present, &wanted, &text);
	if (text.size)
		write_core(&wanted, &text, out);
	else
		status = fl_fail(err, FL_E_UNSUPPORTED, "%s: does not show the kernel's code",
				 kcore);
	fl_buf_deinit(&text);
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
