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

static int detail_of(const struct fl_code_names *names)
{
	return names->count ? 1 + !!names->places[0].source : 0;
}

/* The user may have debug files that the recorded machine lacked. */
static void improve(struct fl_dump_stacks *stacks, const struct fl_code *code,
		    struct fl_code_names *names)
{
	struct fl_binary *binary = NULL;
	struct fl_code_names found;
	const char *where;

	if (stacks->binaries.symfs)
		binary = fl_binary_cache_get(&stacks->binaries, code->file);
	else if (!(names->count && names->places[0].source) && fl_debuginfod_is_wanted())
		binary = fl_binary_cache_seek(&stacks->binaries, code->file, &where);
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
