// SPDX-License-Identifier: GPL-2.0
#include "dump/user_code.h"

#include "base/clock.h"
#include "symbols/jit_map.h"
#include "symbols/kernel_text.h"

/* File times are coarse, and the wall clock may have been adjusted. */
#define CLOCK_SLACK_SEC 2
/* A running JIT goes on adding to its map, so one that lacks an address is read again. */
#define MAP_LIFETIME_NS (5 * FL_NS_PER_SEC)

struct jit {
	struct fl_jit_process process;
	struct fl_jit_map map;
	u64 read_ns; /* 0 if it has not been */
};

static struct fl_binary *vdso_of(struct fl_user_code *code, const struct fl_file *file)
{
	struct fl_buf saved = {};
	const void *image;
	struct fl_error err;
	size_t size;

	if (code->vdso_sought)
		return code->vdso;
	code->vdso_sought = true;
	fl_dump_read_stream(code->dump, FL_STREAM_VDSO, &saved);
	size = saved.size;
	image = !size && code->was_run_here ? fl_own_vdso(&size) : saved.data;
	fl_binary_open_memory(code->dump->source->context, image, size, file->path, NULL,
			      &code->vdso, &err);
	fl_buf_deinit(&saved);
	return code->vdso;
}

struct fl_binary *fl_user_code_binary(struct fl_user_code *code, const struct fl_file *file)
{
	return file->id == FL_ORIGIN_VDSO ? vdso_of(code, file) : code->open(code, file);
}

void fl_user_code_note_jit(struct fl_user_code *code, const struct fl_rec_task *task,
			   const struct fl_task_tail *tail, u32 uid)
{
	const struct fl_info *info = &code->dump->info;
	u64 born_ns = info->start_realtime_ns - info->start_monotonic_ns + task->birth;
	struct jit *jit = fl_map_get(&code->jits, task->pid, 0);

	if (!jit) {
		jit = fl_calloc(1, sizeof(*jit));
		fl_map_put(&code->jits, task->pid, 0, jit);
	}
	jit->process = (struct fl_jit_process){ task->pid, tail->ns_pid, uid,
						(s64)(born_ns / FL_NS_PER_SEC) - CLOCK_SLACK_SEC };
}

static bool describe_jit(struct fl_user_code *code, u64 address, s32 pid,
			 struct fl_code_names *names)
{
	struct jit *jit = code->was_run_here ? fl_map_get(&code->jits, pid, 0) : NULL;
	struct fl_error err;
	enum fl_status status;

	if (!jit)
		return false;
	fl_jit_map_describe(&jit->map, address, names);
	if (names->count || (jit->read_ns && fl_now_ns() - jit->read_ns < MAP_LIFETIME_NS))
		return true;
	fl_jit_map_deinit(&jit->map);
	status = fl_jit_map_load(&jit->map, &jit->process, &err);
	jit->read_ns = fl_now_ns();
	if (status && status != FL_END)
		fl_warn(code->dump->source->context, "%s, so that JIT code has no names", err.text);
	fl_jit_map_describe(&jit->map, address, names);
	return true;
}

bool fl_user_code_describe(struct fl_user_code *code, const struct fl_code *where, s32 pid,
			   struct fl_code_names *names)
{
	struct fl_binary *binary;

	if (!where->file)
		return describe_jit(code, where->address, pid, names);
	binary = fl_user_code_binary(code, where->file);
	if (binary)
		fl_binary_describe(binary, where->offset, names);
	return binary;
}

void fl_user_code_deinit(struct fl_user_code *code)
{
	struct jit *jit;

	fl_map_for_each(jit, &code->jits) {
		fl_jit_map_deinit(&jit->map);
		free(jit);
	}
	fl_map_deinit(&code->jits);
	fl_binary_close(code->vdso);
}
