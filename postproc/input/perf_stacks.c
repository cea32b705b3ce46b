// SPDX-License-Identifier: GPL-2.0
#include "input/perf_stacks.h"

#include <unistd.h>

#include "perfdata/kernel_symbols.h"
#include "symbols/jit_map.h"

/* From Linux 6.19: the user part of the chain comes later, in a record of its own. */
#define CONTEXT_USER_DEFERRED ((u64)-640)
#define RECENT_GRAIN_SHIFT 16

static struct fl_context *context_of(const struct fl_perf_stacks *stacks)
{
	return stacks->data->source->context;
}

static const struct fl_perf_mapping *mapping_at(struct fl_perf_stacks *stacks, u64 address)
{
	u64 hash = fl_hash_pair((uintptr_t)stacks->space, address >> RECENT_GRAIN_SHIFT);
	struct fl_perf_recent_mapping *recent = &stacks->recent[hash % FL_PERF_RECENT_MAPPINGS];

	if (recent->space == stacks->space && fl_perf_mapping_has(&recent->mapping, address))
		return &recent->mapping;
	if (!fl_perf_space_find(stacks->space, address, &recent->mapping))
		return NULL;
	recent->space = stacks->space;
	return &recent->mapping;
}

/* The names that the kernel gives to executable memory which is in no file. */
static bool is_jit(const struct fl_perf_file *file)
{
	static const char *const prefixes[] = { "//anon", "/memfd:", "/anon_hugepage", "/dev/zero",
						"/SYSV",  "[anon",   "[heap]",	       "[stack" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(file->file.path, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

/* Only the vDSO is found beforehand. Other files are opened, or missed, when a stack needs them. */
static struct fl_binary *binary_of(struct fl_perf_stacks *stacks, const struct fl_perf_file *file)
{
	return file->binary ?: fl_binary_cache_get(&stacks->binaries.cache, &file->file);
}

static bool find_code(struct fl_code_finder *finder, u64 address, struct fl_code_mapping *found)
{
	struct fl_perf_stacks *stacks = container_of(finder, struct fl_perf_stacks, finder);
	const struct fl_perf_mapping *mapping = mapping_at(stacks, address);

	if (!mapping)
		return false;
	*found = (struct fl_code_mapping){ .start = mapping->start,
					   .end = mapping->end,
					   .offset = mapping->offset };
	if (is_jit(mapping->file)) {
		found->jit = stacks->has_jit = true;
	} else {
		found->file = &mapping->file->file;
		found->binary = binary_of(stacks, mapping->file);
	}
	return true;
}

/* A JIT's map is a file in /tmp, and means nothing on another machine. */
static const struct fl_jit_map *jit_map_of(struct fl_perf_stacks *stacks, s32 pid)
{
	const struct fl_jit_process process = { .pid = pid, .uid = geteuid() };
	struct fl_jit_map *map = fl_map_get(&stacks->jit_maps, pid, 0);
	enum fl_status status;
	struct fl_error why;

	if (map)
		return map;
	map = fl_arena_alloc(&stacks->storage, sizeof(*map));
	fl_map_put(&stacks->jit_maps, pid, 0, map);
	status = fl_perf_recorded_here(stacks->data) ? fl_jit_map_load(map, &process, &why) :
						       FL_END;
	if (status && status != FL_END)
		fl_warn(context_of(stacks), "%s", why.text);
	return map;
}

static void describe(struct fl_stack_namer *namer, const struct fl_code *code, s32 pid,
		     struct fl_code_names *names)
{
	struct fl_perf_stacks *stacks = container_of(namer, struct fl_perf_stacks, namer);
	struct fl_binary *binary;

	if (!code->file) {
		fl_jit_map_describe(jit_map_of(stacks, pid), code->address, names);
		return;
	}
	binary = binary_of(stacks, container_of(code->file, struct fl_perf_file, file));
	if (binary)
		fl_binary_describe(binary, code->offset, names);
}

static void use_kallsyms(struct fl_perf_stacks *stacks, struct fl_kallsyms *symbols)
{
	stacks->kallsyms = symbols;
	stacks->sought_kallsyms = true;
	stacks->kernel_displacement = fl_perf_kernel_displacement(stacks->data, symbols);
	if (!symbols)
		fl_warn(context_of(stacks),
			"%s: the kernel's functions have no names; give --kallsyms a copy of the "
			"traced machine's /proc/kallsyms, made as root",
			stacks->data->source->name);
}

static void add_kernel_frame(struct fl_perf_stacks *stacks, u64 address)
{
	struct fl_frame *frame = fl_vec_push(&stacks->kernel);
	struct fl_context *context = context_of(stacks);
	const struct fl_kernel_symbol *symbol;
	u64 listed;

	if (!stacks->sought_kallsyms)
		use_kallsyms(stacks, fl_perf_find_kernel_symbols(stacks->data,
								 stacks->binaries.cache.symfs));
	listed = address - stacks->kernel_displacement;
	symbol = fl_kallsyms_find(stacks->kallsyms, listed);
	/* In another boot the kernel moves as a whole, but each module goes its own way. */
	if (symbol && !(symbol->module && stacks->kernel_displacement)) {
		*frame = fl_kallsyms_frame(stacks->kallsyms, listed);
	} else {
		frame->function = fl_function_get(context, fl_intern(context, "[unknown]"),
						  fl_intern(context, "kernel"),
						  FL_FUNCTION_UNKNOWN | FL_FUNCTION_KERNEL);
		frame->offset = FL_UNKNOWN;
	}
	frame->address = address;
}

static void add_user_frame(struct fl_perf_stacks *stacks, u64 address)
{
	const struct fl_perf_mapping *mapping = mapping_at(stacks, address);
	struct fl_code *code = fl_vec_push(&stacks->user);

	code->address = address;
	if (mapping && is_jit(mapping->file)) {
		stacks->has_jit = true;
	} else if (mapping) {
		code->file = &mapping->file->file;
		code->offset = fl_perf_mapping_offset(mapping, address);
	}
}

/* A guest's or a hypervisor's addresses are left out, as nothing here can name them. */
static void add_frame(struct fl_perf_stacks *stacks, u64 where, u64 address)
{
	if (where == PERF_CONTEXT_KERNEL)
		add_kernel_frame(stacks, address);
	/* After the first come return addresses, which can lie just past the calling function. */
	else if (where == PERF_CONTEXT_USER && (address || !stacks->user.count))
		add_user_frame(stacks, address - !!stacks->user.count);
}

static u64 context_of_leaf(const struct fl_perf_sample *sample)
{
	u16 mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (mode == PERF_RECORD_MISC_KERNEL)
		return PERF_CONTEXT_KERNEL;
	return mode == PERF_RECORD_MISC_USER ? PERF_CONTEXT_USER : PERF_CONTEXT_GUEST;
}

static void read_chain(struct fl_perf_stacks *stacks, const struct fl_perf_sample *sample)
{
	struct fl_cursor chain = sample->chain;
	u64 where = context_of_leaf(sample), word;

	while (fl_cursor_read(&chain, &word)) {
		if (word == CONTEXT_USER_DEFERRED)
			fl_warn(context_of(stacks),
				"%s: deferred user stacks are not read; record without `defer`",
				stacks->data->source->name);
		if (word >= PERF_CONTEXT_MAX)
			where = word;
		else
			add_frame(stacks, where, word);
	}
	if (!stacks->kernel.count && !stacks->user.count &&
	    (sample->event->attr.sample_type & PERF_SAMPLE_IP))
		add_frame(stacks, context_of_leaf(sample), sample->ip);
}

/* With `--call-graph lbr`, the branches are the calls that have not returned. */
static void read_recorded_calls(struct fl_perf_stacks *stacks, struct fl_cursor branches)
{
	struct perf_branch_entry call;

	stacks->user.count = FL_MIN(stacks->user.count, 1);
	while (fl_cursor_read(&branches, &call)) {
		if (!stacks->user.count)
			add_user_frame(stacks, call.to);
		add_user_frame(stacks, call.from);
	}
}

/* Returns whether the stack is cut. */
static bool unwind(struct fl_perf_stacks *stacks, const struct fl_perf_sample *sample)
{
	const char *arch = stacks->data->arch;
	struct fl_thread_state state;
	bool cut;

	if (arch && strcmp(arch, "x86_64") != 0 && strcmp(arch, "i686") != 0) {
		fl_warn(context_of(stacks),
			"%s: stacks of %s cannot be unwound here; pipe them in: "
			"perf script | faultline COMMAND -",
			stacks->data->source->name, arch);
		return false;
	}
	if (!fl_perf_thread_state(sample, &state))
		return false;
	fl_vec_reserve(&stacks->user, FL_MAX_USER_FRAMES);
	stacks->user.count = fl_unwind(&state, &stacks->finder, stacks->user.items, &cut);
	return cut;
}

static bool is_same_stack(const struct fl_user_stack *a, const struct fl_user_stack *b)
{
	return a->depth == b->depth && a->cut == b->cut && a->pid == b->pid &&
	       !memcmp(a->frames, b->frames, a->depth * sizeof(*a->frames));
}

static const struct fl_user_stack *intern_user_stack(struct fl_perf_stacks *stacks, s32 pid,
						     bool cut)
{
	struct fl_user_stack wanted = { .frames = stacks->user.items,
					.depth = stacks->user.count,
					.cut = cut,
					.pid = stacks->has_jit ? pid : 0 };
	size_t size = wanted.depth * sizeof(*wanted.frames);
	u64 hash = fl_hash_pair(fl_hash_bytes(wanted.frames, size), wanted.pid), attempt;
	struct fl_user_stack *stack;

	for (attempt = 0; (stack = fl_map_get(&stacks->user_stacks, hash, attempt)); attempt++) {
		if (is_same_stack(stack, &wanted))
			return stack;
	}
	wanted.frames = fl_arena_copy(&stacks->storage, wanted.frames, size);
	stack = fl_arena_copy(&stacks->storage, &wanted, sizeof(wanted));
	fl_map_put(&stacks->user_stacks, hash, attempt, stack);
	return stack;
}

void fl_perf_stacks_read(struct fl_perf_stacks *stacks, const struct fl_perf_sample *sample,
			 const struct fl_perf_space *space, struct fl_sample_event *event)
{
	bool cut = false;

	stacks->space = space;
	stacks->kernel.count = stacks->user.count = 0;
	stacks->has_jit = false;
	read_chain(stacks, sample);
	if (sample->event->attr.sample_type & PERF_SAMPLE_STACK_USER)
		cut = unwind(stacks, sample);
	else if (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		read_recorded_calls(stacks, sample->branches);
	stacks->cut_count += cut;
	event->stack = (struct fl_stack){ stacks->kernel.items, stacks->kernel.count };
	if (stacks->user.count)
		event->user_stack = intern_user_stack(stacks, sample->origin.pid, cut);
}

enum fl_status fl_perf_stacks_init(struct fl_perf_stacks *stacks, const struct fl_perf_data *data,
				   const struct fl_read_options *options, struct fl_error *err)
{
	struct fl_context *context = data->source->context;
	struct fl_kallsyms *symbols;
	struct fl_perf_file *file;
	enum fl_status status;

	stacks->data = data;
	stacks->binaries.cache.context = stacks->namer.context = context;
	stacks->binaries.cache.symfs = options->symfs;
	stacks->namer.describe = describe;
	stacks->finder.find = find_code;
	fl_map_for_each(file, &data->files) {
		if (!strcmp(file->file.path, FL_PERF_VDSO_NAME))
			fl_perf_find_vdso(&stacks->binaries, file, &(struct fl_source){});
	}
	if (!options->kallsyms)
		return FL_OK;
	status = fl_kallsyms_load(context, options->kallsyms, &symbols, err);
	if (!status)
		use_kallsyms(stacks, symbols);
	return status;
}

void fl_perf_stacks_deinit(struct fl_perf_stacks *stacks)
{
	struct fl_jit_map *map;

	fl_map_for_each(map, &stacks->jit_maps)
		fl_jit_map_deinit(map);
	fl_map_deinit(&stacks->jit_maps);
	fl_stack_namer_deinit(&stacks->namer);
	fl_map_deinit(&stacks->user_stacks);
	fl_arena_deinit(&stacks->storage);
	fl_vec_deinit(&stacks->kernel);
	fl_vec_deinit(&stacks->user);
	fl_kallsyms_destroy(stacks->kallsyms);
	fl_perf_binaries_deinit(&stacks->binaries);
}
