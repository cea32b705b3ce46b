// SPDX-License-Identifier: GPL-2.0
#include "pt/naming.h"

#include "base/map.h"
#include "symbols/kernel_text.h"

#define PREFETCH_AHEAD 16
#define SECOND_SLOTS BIT(15)

void fl_pt_naming_init(struct fl_pt_naming *naming, struct fl_pt_code *code)
{
	const size_t size = sizeof(*naming->cache);

	naming->code = code;
	naming->memory = fl_calloc(BIT(FL_PT_NAME_BITS) + SECOND_SLOTS + 1, size);
	naming->cache = (void *)((char *)naming->memory + size - (uintptr_t)naming->memory % size);
}

void fl_pt_naming_deinit(struct fl_pt_naming *naming)
{
	free(naming->memory);
}

static struct fl_frame made_up(struct fl_context *context, const char *name, const char *module,
			       u32 flags)
{
	return (struct fl_frame){ .function = fl_function_get(context, fl_intern(context, name),
							      module, flags),
				  .offset = FL_UNKNOWN };
}

/* One name for all of a module: with one for each address, every jump would be a tail call. */
static struct fl_frame unknown(struct fl_context *context, const char *module, u64 address)
{
	return made_up(context, "[unknown]", module,
		       FL_FUNCTION_UNKNOWN | (fl_perf_is_kernel(address) ? FL_FUNCTION_KERNEL : 0));
}

static struct fl_frame in_file(struct fl_context *context, const struct fl_perf_mapping *mapping,
			       u64 address)
{
	const struct fl_perf_file *file = mapping->file;
	const struct fl_code code = { address, &file->file,
				      fl_perf_mapping_offset(mapping, address) };
	const struct fl_function *function;
	struct fl_frame frame;

	if (!file->binary)
		return unknown(context, file->file.path, address);
	frame = fl_branch_frame(context, file->binary, &code);
	function = frame.function;
	if (fl_perf_is_kernel(address))
		frame.function = fl_function_get(context, function->name, function->module,
						 function->flags | FL_FUNCTION_KERNEL);
	return frame;
}

/* These have no symbols, and kallsyms would take them for the end of whatever lies before. */
static bool is_its_thunk(const struct fl_pt_code *code, u64 address)
{
	u64 page = address & -FL_KERNEL_PAGE;
	struct fl_perf_mapping mapping;

	return fl_pt_code_find(code, NULL, page, &mapping) && mapping.file->found &&
	       fl_is_its_page(mapping.file->bytes + fl_perf_mapping_offset(&mapping, page),
			      mapping.end - page);
}

struct fl_frame fl_pt_look_up(struct fl_pt_code *code, const struct fl_perf_space *space,
			      u64 address)
{
	struct fl_context *context = code->trace->recording->context;
	const char *kernel = fl_perf_is_kernel(address) ? code->kernel.file.file.path : NULL;
	u64 listed = address + code->kernel.kallsyms_shift;
	struct fl_perf_mapping mapping;
	struct fl_frame frame;

	if (kernel && is_its_thunk(code, address))
		frame = made_up(context, "__x86_indirect_its_thunk", kernel, FL_FUNCTION_KERNEL);
	else if (kernel && fl_kallsyms_find(code->kernel.kallsyms, listed))
		frame = fl_kallsyms_frame(code->kernel.kallsyms, listed);
	else if (address && fl_pt_code_find(code, space, address, &mapping))
		frame = in_file(context, &mapping, address);
	else
		frame = unknown(context, kernel, address);
	frame.address = address;
	return frame;
}

static struct fl_pt_named *second_slot(struct fl_pt_naming *naming, u64 address)
{
	return &naming->cache[BIT(FL_PT_NAME_BITS) + fl_hash_pair(address, 0) % SECOND_SLOTS];
}

/* What is evicted moves to a second place, or two hot addresses would take turns for ever. */
void fl_pt_name_anew(struct fl_pt_naming *naming, const struct fl_perf_space *key, u64 address)
{
	struct fl_pt_named *named = fl_pt_name_slot(naming, address);
	const struct fl_pt_named *second = second_slot(naming, address);
	const struct fl_pt_named evicted = *named;

	if (fl_pt_is_named(second, key, address))
		*named = *second;
	else
		*named = (struct fl_pt_named){ key, fl_pt_look_up(naming->code, key, address) };
	if (evicted.frame.function)
		*second_slot(naming, evicted.frame.address) = evicted;
}

void fl_pt_drop_inner_jumps(struct fl_pt_naming *naming, const struct fl_perf_space *space,
			    struct fl_pt_steps *steps)
{
	/* The top of the stack, if the last step makes that certain. */
	const struct fl_function *top = NULL;
	struct fl_pt_step *kept = steps->items, *last;

	if (!steps->count)
		return;
	last = &steps->items[steps->count - 1];
	for (const struct fl_pt_step *step = steps->items; step < last; step++) {
		const struct fl_function *function = NULL;
		bool inner = false;

		if (likely(last - step > PREFETCH_AHEAD))
			__builtin_prefetch(fl_pt_name_slot(naming, step[PREFETCH_AHEAD].to));
		if (likely(step->type == FL_PT_STEP_BRANCH)) {
			if (likely(!step->flags && step->kind <= FL_BRANCH_JUMP))
				function = fl_pt_name(naming, space, step->to)->function;
			/* Whether it is a jump cannot be predicted, so nothing branches on it. */
			inner = (function == top) & (top != NULL) & (step->kind == FL_BRANCH_JUMP);
		} else if (step->type != FL_PT_STEP_GAP) {
			space = step->space;
		}
		top = function;
		*kept = *step;
		kept += !inner;
	}
	*kept++ = *last;
	steps->count = kept - steps->items;
}
