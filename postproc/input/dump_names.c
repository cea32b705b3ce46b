// SPDX-License-Identifier: GPL-2.0
#include "input/dump_names.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/clock.h"
#include "base/context.h"

#define ANCHOR "handle_mm_fault"
/* How far the wall clock may have been stepped, and the boot still be taken for the same. */
#define BOOT_TIME_SLACK_NS (2 * FL_NS_PER_SEC)

static bool is_this_boot(const struct fl_info *info)
{
	u64 booted = info->start_realtime_ns - info->start_monotonic_ns;
	struct utsname here;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	booted -= now.tv_sec * FL_NS_PER_SEC + now.tv_nsec - fl_now_ns();
	return booted + BOOT_TIME_SLACK_NS < 2 * BOOT_TIME_SLACK_NS && !uname(&here) &&
	       !strncmp(here.nodename, info->host, sizeof(here.nodename)) &&
	       !strncmp(here.release, info->release, sizeof(here.release));
}

enum fl_status fl_dump_names_init(struct fl_dump_names *names, const struct fl_dump *dump,
				  const struct fl_read_options *options, struct fl_error *err)
{
	const struct fl_kernel_symbol *anchor;
	enum fl_status status;

	*names = (struct fl_dump_names){ .dump = dump };
	fl_dump_stacks_init(&names->user, dump, options->symfs, is_this_boot(&dump->info));
	if (!options->kallsyms || dump->streams[FL_STREAM_KERNEL_SYMBOLS].count)
		return FL_OK;
	names->kernel_sought = true;
	status = fl_kallsyms_load(dump->source->context, options->kallsyms, &names->kernel, err);
	if (status)
		return status;
	anchor = fl_kallsyms_find_name(names->kernel, ANCHOR);
	names->slide = anchor ? anchor->address - dump->info.anchor : 0;
	/* KASLR moves the kernel by whole 2 MiB pages. */
	if (!anchor || names->slide % (2U << 20))
		return fl_fail(err, FL_E_UNSUPPORTED,
			       "%s: is not of the kernel that %s was recorded on; give that "
			       "machine's /proc/kallsyms",
			       options->kallsyms, dump->source->name);
	return FL_OK;
}

void fl_dump_names_deinit(struct fl_dump_names *names)
{
	fl_kallsyms_destroy(names->kernel);
	fl_map_deinit(&names->kernel_frames);
	fl_dump_stacks_deinit(&names->user);
	fl_arena_deinit(&names->arena);
}

/* A bare snapshot, or a dump that was cut off, has no symbols of its own. */
static void seek_kernel_symbols(struct fl_dump_names *names)
{
	const struct fl_dump *dump = names->dump;
	struct fl_buf text = {};
	struct fl_error err;

	names->kernel_sought = true;
	fl_dump_read_stream(dump, FL_STREAM_KERNEL_SYMBOLS, &text);
	if (text.size) {
		fl_kallsyms_parse(dump->source->context, text.data, text.size, dump->source->name,
				  &names->kernel, &err);
	} else if (is_this_boot(&dump->info) &&
		   !fl_kallsyms_load(dump->source->context, "/proc/kallsyms", &names->kernel,
				     &err)) {
		const struct fl_kernel_symbol *anchor = fl_kallsyms_find_name(names->kernel,
									      ANCHOR);

		if (!anchor || anchor->address != dump->info.anchor) {
			fl_kallsyms_destroy(names->kernel);
			names->kernel = NULL;
		}
	}
	fl_buf_deinit(&text);
	if (!names->kernel)
		fl_warn(dump->source->context,
			"%s: has no kernel symbols; to name its addresses, give --kallsyms a copy "
			"of that machine's /proc/kallsyms",
			dump->source->name);
}

static struct fl_frame look_up(struct fl_dump_names *names, u64 address)
{
	const struct fl_code code = { .address = address };
	const struct fl_kernel_symbol *symbol;
	struct fl_frame frame;

	if (!names->kernel_sought)
		seek_kernel_symbols(names);
	symbol = fl_kallsyms_find(names->kernel, address + names->slide);
	/* Modules do not move with the kernel. */
	if (!symbol || (names->slide && symbol->module))
		return fl_locate_unknown(names->dump->source->context, &code).frame;
	frame = fl_kallsyms_frame(names->kernel, address + names->slide);
	frame.address = address;
	return frame;
}

struct fl_frame fl_dump_kernel_frame(struct fl_dump_names *names, u64 address)
{
	struct fl_frame *frame = fl_map_get(&names->kernel_frames, address, 0);

	if (!frame) {
		frame = fl_arena_alloc(&names->arena, sizeof(*frame));
		*frame = look_up(names, address);
		fl_map_put(&names->kernel_frames, address, 0, frame);
	}
	return *frame;
}

struct fl_location fl_dump_locate(struct fl_dump_names *names, const struct fl_code *code)
{
	if (code->file)
		return fl_dump_stacks_locate(&names->user, code);
	if ((s64)code->address < 0)
		return (struct fl_location){ .frame = fl_dump_kernel_frame(names, code->address) };
	return fl_locate_unknown(names->dump->source->context, code);
}
