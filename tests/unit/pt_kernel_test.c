// SPDX-License-Identifier: GPL-2.0
/* Finding the kernel's text for a trace. */
#include <elf.h>

#include "pt_script.h"
#include "symbols/kernel_text.h"
#include "temp_tree.h"

#define MOVED (KERNEL + 0x200000)
#define DECODED "end-sysret:1>0"
#define MISSING "(missing image: kernel)"
#define IN_CACHE ".debug/[kernel.kcore]/abcd/"
#define SYMBOLS(address) address " T _text\n" address " T _stext\n"

struct small_elf {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Phdr more;
	u8 code[4096];
};

static struct small_elf text_at(u64 address)
{
	return (struct small_elf){
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					 ELFDATA2LSB, EV_CURRENT },
			    .e_machine = EM_X86_64,
			    .e_version = EV_CURRENT,
			    .e_phoff = offsetof(struct small_elf, segment),
			    .e_phentsize = sizeof(Elf64_Phdr),
			    .e_phnum = 1 },
		.segment = { PT_LOAD, PF_X, offsetof(struct small_elf, code), address, 0, 4096 },
		.code = { 0x90, 0x0f, 0x07 }, /* nop; sysret */
	};
}

static void put_text(const char *tree, const char *name, u64 address)
{
	const struct small_elf elf = text_at(address);

	tree_put(tree, name, &elf, sizeof(elf));
}

static void put_symbols(const char *tree, const char *name, const char *symbols)
{
	tree_put(tree, name, symbols, strlen(symbols));
}

/* A trace of a kernel that booted at MOVED, and whose build id is abcd. */
static char *trace_moved_kernel(struct script *script)
{
	const struct {
		s32 pid, tid;
		u64 start, size, offset;
		u8 id_size, reserved[3], id[20];
		u32 protection, flags;
		char name[24];
	} mapping = { -1,
		      0,
		      MOVED,
		      0x1000,
		      MOVED,
		      2,
		      .id = { 0xab, 0xcd },
		      .name = "[kernel.kallsyms]_text" };
	const struct perf_event_header header = {
		PERF_RECORD_MMAP2, PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_MMAP_BUILD_ID
	};
	char *tree = tree_create();

	record(script, header, 0, 0, &mapping, sizeof(mapping));
	sync_point(script, 100, MOVED);
	ip_packet(script, PGD, 0);
	setenv("HOME", tree, true);
	script->options.symfs = tree;
	assert_string_equal(decode(script), MISSING);
	return tree;
}

static void a_vmlinux_is_moved_to_where_the_kernel_booted(void **state)
{
	char *tree = trace_moved_kernel(*state);

	put_text(tree, "vmlinux", KERNEL);
	assert_string_equal(decode(*state), DECODED);
	tree_destroy(tree);
}

static void perfs_cache_gives_the_copy_from_the_same_boot(void **state)
{
	char *tree = trace_moved_kernel(*state);

	/* It covers the same addresses, but from there on with other code. */
	put_text(tree, IN_CACHE "2025/kcore", MOVED - 0x100);
	put_symbols(tree, IN_CACHE "2025/kallsyms", SYMBOLS("ffffffff811fff00"));
	assert_string_equal(decode(*state), MISSING);
	put_text(tree, IN_CACHE "2024/kcore", MOVED);
	put_symbols(tree, IN_CACHE "2024/kallsyms", SYMBOLS("ffffffff81200000"));
	assert_string_equal(decode(*state), DECODED);
	tree_destroy(tree);
}

static void a_copy_of_kcore_leaves_out_what_it_does_not_show(void **state)
{
	const char *names = SYMBOLS("ffffffff81200000") "ffffffff81200010 T _etext\n"
							"ffffffffc0000000 t gone\t[module]\n";
	const struct small_elf elf = text_at(MOVED);
	char *tree = trace_moved_kernel(*state), *kcore = file_of(&elf, sizeof(elf));
	struct fl_kallsyms *symbols;
	struct fl_buf copy = {};
	struct fl_error err;

	assert_int_equal(fl_kallsyms_parse(&((struct script *)*state)->context, names,
					   strlen(names), "test", &symbols, &err),
			 FL_OK);
	assert_int_equal(fl_copy_kernel_text("/dev/null", symbols, &copy, &err), FL_E_UNSUPPORTED);
	assert_int_equal(fl_copy_kernel_text(kcore, symbols, &copy, &err), FL_OK);
	assert_in_range(copy.size, 4096, 2 * 4096 - 1);
	tree_put(tree, "proc/kcore", copy.data, copy.size);
	assert_string_equal(decode(*state), DECODED);
	fl_kallsyms_destroy(symbols);
	fl_buf_deinit(&copy);
	free(kcore);
	tree_destroy(tree);
}

static void a_copy_of_kcore_has_the_its_thunks_that_are_called(void **state)
{
	const char *names = SYMBOLS("ffffffff81200000") "ffffffff81200008 T its_return_thunk\n"
							"ffffffff81200010 T _etext\n";
	const u64 page = 0xffffffffc0400000;
	const s32 displacement = page + 32 - (MOVED + 5);
	struct small_elf elf = text_at(MOVED);
	struct script *script = *state;
	char *tree = trace_moved_kernel(script), *kcore;
	struct fl_buf core = {}, copy = {};
	struct fl_kallsyms *symbols;
	struct fl_error err;

	/* call THUNK; sysret */
	memcpy(elf.code, (const u8[]){ 0xe8, 0, 0, 0, 0, 0x0f, 0x07 }, 7);
	memcpy(elf.code + 1, &displacement, sizeof(displacement));
	elf.header.e_phnum = 2;
	elf.more = (Elf64_Phdr){ PT_LOAD, PF_X, sizeof(elf), page, 0, 4096 };
	fl_buf_add(&core, &elf, sizeof(elf));
	memset(fl_buf_reserve(&core, 4096), 0xcc, 4096);
	memcpy(core.data + core.size + 32, (const u8[]){ 0x41, 0xff, 0xe3 }, 3); /* jmp r11 */
	kcore = file_of(core.data, core.size + 4096);

	assert_int_equal(fl_kallsyms_parse(&script->context, names, strlen(names), "test", &symbols,
					   &err),
			 FL_OK);
	assert_int_equal(fl_copy_kernel_text(kcore, symbols, &copy, &err), FL_OK);
	tree_put(tree, "proc/kcore", copy.data, copy.size);
	script->trace.size = 0;
	sync_point(script, 100, MOVED);
	ip_packet(script, TIP, MOVED + 5);
	assert_string_equal(decode(script), "call:0>20 jmp:20>5");
	assert_string_equal(script->last_source, "__x86_indirect_its_thunk");
	fl_kallsyms_destroy(symbols);
	fl_buf_deinit(&core);
	fl_buf_deinit(&copy);
	free(kcore);
	tree_destroy(tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED(a_vmlinux_is_moved_to_where_the_kernel_booted),
		SCRIPTED(perfs_cache_gives_the_copy_from_the_same_boot),
		SCRIPTED(a_copy_of_kcore_leaves_out_what_it_does_not_show),
		SCRIPTED(a_copy_of_kcore_has_the_its_thunks_that_are_called),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
