// SPDX-License-Identifier: GPL-2.0
#include "input/dump_stacks.h"

#include "symbols/debuginfod.h"

static struct fl_binary *open_binary(struct fl_user_code *code, const struct fl_file *file)
{
	return fl_binary_cache_get(&container_of(code, struct fl_dump_stacks, code)->binaries,
				   file);
}

static void read_names(struct fl_dump_stacks *stacks)
{
	struct fl_buf stream = {};

	fl_dump_read_stream(stacks->code.dump, FL_STREAM_USER_NAMES, &stream);
	fl_user_names_read(&stacks->recorded, &stream);
	fl_dump_read_stream(stacks->code.dump, FL_STREAM_USER_SYMBOLS, &stream);
	fl_user_names_read_symbols(&stacks->recorded, &stream);
	fl_buf_deinit(&stream);
	stacks->names_read = true;
}

enum detail { HAS_NOTHING, HAS_NAME, HAS_LINE };

static enum detail detail_of(const struct fl_code_names *names)
{
	if (!names->count)
		return HAS_NOTHING;
	return names->places[0].source ? HAS_LINE : HAS_NAME;
}

/* The user may have debug files that the recorded machine lacked. */
static void improve(struct fl_dump_stacks *stacks, const struct fl_code *code,
		    struct fl_code_names *names)
{
	const char *symfs = stacks->binaries.symfs;
	struct fl_code_names found;
	struct fl_binary *binary;
	const char *where;

	if (!symfs && (detail_of(names) == HAS_LINE || !fl_debuginfod_is_wanted()))
		return;
	/* The dump has named this file, so it is no loss that it is missing. */
	binary = fl_binary_cache_seek(&stacks->binaries, code->file, &where);
	if (!binary && symfs && *where)
		fl_warn(stacks->namer.context, "%s, so it is not used", where);
	if (!binary)
		return;
	fl_binary_describe(binary, code->offset, &found);
	if (detail_of(&found) >= detail_of(names))
		*names = found;
}

static void describe(struct fl_stack_namer *namer, const struct fl_code *code, s32 pid,
		     struct fl_code_names *names)
{
	struct fl_dump_stacks *stacks = container_of(namer, struct fl_dump_stacks, namer);

	if (!stacks->names_read)
		read_names(stacks);
	if (!fl_user_names_find(&stacks->recorded, fl_user_place_of(code, pid), names))
		fl_user_code_describe(&stacks->code, code, pid, names);
	else if (code->file)
		improve(stacks, code, names);
}

void fl_dump_stacks_init(struct fl_dump_stacks *stacks, const struct fl_dump *dump,
			 const char *symfs, bool was_run_here)
{
	struct fl_context *context = dump->source->context;

	*stacks = (struct fl_dump_stacks){
		.binaries = { .context = context, .symfs = symfs },
		.code = { .dump = dump, .open = open_binary, .was_run_here = was_run_here },
		.unwinder = { .stacks = &stacks->table, .code = &stacks->code },
		.namer = { .context = context, .describe = describe },
	};
	fl_user_stacks_init(&stacks->table, context, &dump->files);
}

void fl_dump_stacks_deinit(struct fl_dump_stacks *stacks)
{
	fl_stack_namer_deinit(&stacks->namer);
	fl_user_names_deinit(&stacks->recorded);
	fl_user_unwinder_deinit(&stacks->unwinder);
	fl_user_stacks_deinit(&stacks->table);
	fl_user_code_deinit(&stacks->code);
	fl_binary_cache_deinit(&stacks->binaries);
}

struct fl_user_stacks *fl_dump_stacks_table(struct fl_dump_stacks *stacks)
{
	const struct fl_dump *dump = stacks->code.dump;
	struct fl_buf stream = {};

	if (!(dump->info.flags & FL_RECORD_STACKS))
		return NULL;
	if (stacks->table_read)
		return &stacks->table;
	stacks->table_read = true;
	if (dump->streams[FL_STREAM_USER_STACKS].count) {
		fl_dump_read_stream(dump, FL_STREAM_USER_STACKS, &stream);
		fl_user_stacks_read(&stacks->table, &stream);
		fl_buf_deinit(&stream);
	} else {
		fl_unwind_dump(&stacks->unwinder);
	}
	return &stacks->table;
}

struct fl_location fl_dump_stacks_locate(struct fl_dump_stacks *stacks, const struct fl_code *code)
{
	struct fl_code_names names;

	names.count = 0;
	describe(&stacks->namer, code, 0, &names);
	return fl_location_of(stacks->namer.context, code, &names);
}
