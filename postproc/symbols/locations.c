// SPDX-License-Identifier: GPL-2.0
#include "symbols/locations.h"

#include "event/reader.h"
#include "symbols/demangle.h"
#include "symbols/runtimes.h"

enum owner { OWNER_UNKNOWN, OWNER_PROGRAM, OWNER_RUNTIME, OWNER_RUNTIME_LIBRARY };

struct instruction {
	u32 count;
	struct {
		struct fl_location location;
		enum owner owner;
	} frames[];
};

static const char *intern_source(struct fl_context *context, const struct fl_source_place *place)
{
	return place->source ? fl_intern(context, place->source) : NULL;
}

struct fl_location fl_location_of(struct fl_context *context, const struct fl_code *code,
				  const struct fl_code_names *names)
{
	const char *name;

	if (!names->count)
		return fl_locate_unknown(context, code);
	name = fl_demangle(context, names->places[names->count - 1].symbol);
	return (struct fl_location){
		.frame = { fl_function_get(context, name, code->file->path, 0), code->address,
			   names->offset },
		.source = intern_source(context, &names->places[0]),
		.line = names->places[0].line,
	};
}

/* Named for the function's start where that is known, so that one function is one caller. */
static struct fl_location unnamed(struct fl_context *context, const struct fl_code *code,
				  bool is_jit, u64 within)
{
	struct fl_code start = { code->file ? 0 : code->address, code->file,
				 code->offset - within };
	struct fl_location location = { .frame.offset = FL_UNKNOWN };

	if (is_jit)
		location.frame.function = fl_function_get(context, fl_intern(context, "[jit]"),
							  NULL,
							  FL_FUNCTION_JIT | FL_FUNCTION_UNKNOWN);
	else
		location = fl_locate_unknown(context, &start);
	location.frame.address = code->address;
	if (within)
		location.frame.offset = within;
	return location;
}

static struct fl_location named(struct fl_context *context, const struct fl_code *code,
				const struct fl_code_names *names, u32 index)
{
	const struct fl_source_place *place = &names->places[index];
	const struct fl_function *function =
		code->file ? fl_function_get(context, fl_demangle_bare(context, place->symbol),
					     code->file->path, 0) :
			     fl_function_get(context, fl_intern(context, place->symbol), NULL,
					     FL_FUNCTION_JIT);

	return (struct fl_location){
		.frame = { function, code->address,
			   index + 1 == names->count ? names->offset : FL_UNKNOWN },
		.source = intern_source(context, place),
		.line = place->line,
	};
}

static enum owner owner_of(struct fl_context *context, const struct fl_location *location,
			   bool in_static_runtime)
{
	const struct fl_function *function = location->frame.function;

	if (function->flags & FL_FUNCTION_JIT)
		return OWNER_PROGRAM;
	if (!function->module)
		return OWNER_UNKNOWN;
	if (fl_is_runtime_library(context, function->module))
		return OWNER_RUNTIME_LIBRARY;
	return in_static_runtime ||
			       fl_is_runtime_function(context, function->name, location->source) ?
		       OWNER_RUNTIME :
		       OWNER_PROGRAM;
}

static struct instruction *describe(struct fl_stack_namer *namer, const struct fl_code *code,
				    s32 pid)
{
	struct fl_code_names names = {};
	struct instruction *instruction;
	u32 count;

	if (code->file || pid)
		namer->describe(namer, code, pid, &names);
	count = names.count ?: 1;
	instruction = fl_arena_alloc(&namer->storage,
				     sizeof(*instruction) + count * sizeof(*instruction->frames));
	instruction->count = count;
	for (u32 i = 0; i < count; i++) {
		struct fl_location *location = &instruction->frames[i].location;

		*location = names.count ? named(namer->context, code, &names, i) :
					  unnamed(namer->context, code, pid, names.offset);
		instruction->frames[i].owner = owner_of(namer->context, location,
							names.in_static_runtime);
	}
	return instruction;
}

static const struct instruction *instruction_at(struct fl_stack_namer *namer,
						const struct fl_code *code, s32 pid)
{
	/* A pointer is even, and this is odd. */
	u64 whose = code->file ? (uintptr_t)code->file : (u64)pid << 1 | 1;
	u64 where = code->file ? code->offset : code->address;
	struct instruction *instruction = fl_map_get(&namer->instructions, whose, where);

	if (!instruction) {
		instruction = describe(namer, code, code->file ? 0 : pid);
		fl_map_put(&namer->instructions, whose, where, instruction);
	}
	return instruction;
}

/* A caller that is named for the file that @frame is in, and then @suffix if there is one. */
static const struct fl_location *named_for_file(struct fl_context *context,
						const struct fl_location *frame, const char *suffix)
{
	const char *path = frame->frame.function->module;
	char *name = fl_asprintf("%s%s%s", basename(path), suffix ? "+" : "", suffix ?: "");
	const struct fl_location location = {
		.frame = { fl_function_get(context, fl_intern(context, name), path, 0), FL_UNKNOWN,
			   FL_UNKNOWN },
	};

	free(name);
	return fl_arena_copy(&context->storage, &location, sizeof(location));
}

/* An offset alone would say nothing, and would merge the functions of different files. */
static const struct fl_location *as_caller(struct fl_context *context,
					   const struct fl_location *frame)
{
	const struct fl_function *function = frame->frame.function;

	if (function->module && (function->flags & FL_FUNCTION_UNKNOWN))
		return named_for_file(context, frame, function->name);
	return frame;
}

const struct fl_named_stack *fl_stack_namer_name(struct fl_stack_namer *namer,
						 const struct fl_user_stack *stack)
{
	struct fl_arena *storage = &namer->context->storage;
	struct fl_named_stack *result = fl_arena_alloc(storage, sizeof(*result));
	enum owner found = OWNER_RUNTIME; /* the innermost that is no runtime */
	size_t caller = 0, library = SIZE_MAX;

	namer->frames.count = 0;
	for (u32 i = 0; i < stack->depth; i++) {
		const struct fl_code *code = &stack->frames[i];
		const struct instruction *instruction = instruction_at(namer, code, stack->pid);
		/* In a stripped program, nothing else shows that this is _start. */
		bool is_entry = !stack->cut && i + 1 == stack->depth && code->file;

		for (u32 j = 0; j < instruction->count; j++) {
			enum owner owner = instruction->frames[j].owner;

			if (owner == OWNER_RUNTIME_LIBRARY) {
				library = namer->frames.count;
			} else if (found == OWNER_RUNTIME && !is_entry) {
				found = owner;
				caller = namer->frames.count;
			}
			*fl_vec_push(&namer->frames) = instruction->frames[j].location;
			namer->frames.items[namer->frames.count - 1].frame.address = code->address;
		}
	}
	result->depth = namer->frames.count;
	result->frames = fl_arena_copy(storage, namer->frames.items,
				       result->depth * sizeof(*result->frames));
	result->cut = stack->cut;
	if (found == OWNER_PROGRAM)
		result->caller = as_caller(namer->context, &result->frames[caller]);
	else if (found == OWNER_RUNTIME && !stack->cut)
		result->caller = named_for_file(
			namer->context, &result->frames[FL_MIN(library, result->depth - 1)], NULL);
	return result;
}

void fl_stack_namer_deinit(struct fl_stack_namer *namer)
{
	fl_map_deinit(&namer->instructions);
	fl_arena_deinit(&namer->storage);
	fl_vec_deinit(&namer->frames);
}
