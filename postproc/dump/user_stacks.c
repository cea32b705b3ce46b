// SPDX-License-Identifier: GPL-2.0
#include "dump/user_stacks.h"

#include "dump/user_columns.h"
#include "symbols/unwind.h"

/* The first nodes are no frames: a stack hangs from one or the other. */
enum { WHOLE_ROOT, CUT_ROOT, ROOT_COUNT };

#define MAX_NODES (1U << 24)
#define MAX_FRAMES_MADE (1U << 26)

void fl_user_stacks_init(struct fl_user_stacks *stacks, struct fl_context *context,
			 const struct fl_map *files)
{
	*stacks = (struct fl_user_stacks){
		.context = context,
		.files = files,
		.vdso = { .path = fl_intern(context, "[vdso]"), .id = FL_ORIGIN_VDSO },
	};
	for (int i = 0; i < ROOT_COUNT; i++)
		fl_vec_push(&stacks->nodes);
}

void fl_user_stacks_deinit(struct fl_user_stacks *stacks)
{
	fl_vec_deinit(&stacks->nodes);
	fl_map_deinit(&stacks->children);
	fl_vec_deinit(&stacks->latest);
	fl_arena_deinit(&stacks->storage);
	fl_vec_deinit(&stacks->taken);
}

struct fl_user_place fl_user_place_of(const struct fl_code *code, s32 pid)
{
	if (code->file)
		return (struct fl_user_place){ code->file->id, code->offset };
	return (struct fl_user_place){ pid > 0 ? FL_ORIGIN_JIT + pid : FL_ORIGIN_UNKNOWN,
				       code->address };
}

struct fl_code fl_user_stacks_code(const struct fl_user_stacks *stacks, struct fl_user_place place)
{
	if (place.origin == FL_ORIGIN_UNKNOWN || place.origin >= FL_ORIGIN_JIT)
		return (struct fl_code){ .address = place.offset };
	/* Every run of a program has the same stack, wherever it was loaded. */
	return (struct fl_code){ FL_UNKNOWN,
				 place.origin == FL_ORIGIN_VDSO ?
					 &stacks->vdso :
					 fl_map_get(stacks->files, place.origin, 0),
				 place.offset };
}

static u32 add_node(struct fl_user_stacks *stacks, u32 parent, struct fl_user_place place)
{
	const struct fl_stack_node node = { place, parent, stacks->nodes.items[parent].depth + 1 };

	*fl_vec_push(&stacks->nodes) = node;
	return stacks->nodes.count - 1;
}

static u32 child_of(struct fl_user_stacks *stacks, u32 parent, struct fl_user_place place)
{
	u64 key = (u64)parent << 32 | place.origin;
	uintptr_t id = (uintptr_t)fl_map_get(&stacks->children, key, place.offset);

	if (!id) {
		id = add_node(stacks, parent, place);
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the nodes move, so it holds numbers.
		 */
		fl_map_put(&stacks->children, key, place.offset, (void *)id);
	}
	return id;
}

u32 fl_user_stacks_add(struct fl_user_stacks *stacks, const struct fl_user_place *places, u32 depth,
		       bool cut)
{
	u32 id = cut ? CUT_ROOT : WHOLE_ROOT;
	u32 level = 0;

	if (!depth || depth > FL_MAX_USER_FRAMES)
		return 0;
	if (stacks->nodes.count + depth > MAX_NODES) {
		fl_warn(stacks->context,
			"the user stacks have over %u different frames; the rest are left out",
			MAX_NODES);
		return 0;
	}
	/* A stack mostly starts as the one before did, and that part needs no hashing. */
	for (; level < FL_MIN(depth, stacks->latest.count); level++) {
		const struct fl_stack_node *node =
			&stacks->nodes.items[stacks->latest.items[level]];
		const struct fl_user_place *place = &places[depth - 1 - level];

		if (node->parent != id || node->place.offset != place->offset ||
		    node->place.origin != place->origin)
			break;
		id = stacks->latest.items[level];
	}
	fl_vec_reserve(&stacks->latest, depth);
	for (; level < depth; level++)
		stacks->latest.items[level] = id = child_of(stacks, id, places[depth - 1 - level]);
	stacks->latest.count = depth;
	return id;
}

static FL_NOINLINE const struct fl_user_stack *make_stack(struct fl_user_stacks *stacks, u32 id)
{
	u32 depth = stacks->nodes.items[id].depth;
	struct fl_user_stack *stack;
	struct fl_code *frames;

	if (stacks->frames_made + depth > MAX_FRAMES_MADE) {
		fl_warn(stacks->context,
			"the different user stacks have over %u frames; the rest are left out",
			MAX_FRAMES_MADE);
		return NULL;
	}
	stacks->frames_made += depth;
	stack = fl_arena_alloc(&stacks->storage, sizeof(*stack));
	frames = fl_arena_alloc(&stacks->storage, depth * sizeof(*frames));
	for (u32 i = 0; i < depth; i++) {
		const struct fl_stack_node *node = &stacks->nodes.items[id];

		frames[i] = fl_user_stacks_code(stacks, node->place);
		stack->pid = stack->pid ?: fl_user_place_pid(node->place);
		id = node->parent;
	}
	stack->frames = frames;
	stack->depth = depth;
	stack->cut = id == CUT_ROOT;
	return stack;
}

const struct fl_user_stack *fl_user_stacks_get(struct fl_user_stacks *stacks, u32 id)
{
	struct fl_stack_node *node;

	if (id < ROOT_COUNT || id >= stacks->nodes.count)
		return NULL;
	node = &stacks->nodes.items[id];
	if (!node->stack)
		node->stack = make_stack(stacks, id);
	return node->stack;
}

/* docs/dump-format.md describes them. */
enum column { PARENTS, PLACE_NUMBERS, NEW_PLACES, COLUMN_COUNT };

void fl_user_stacks_write(const struct fl_user_stacks *stacks, struct fl_buf *stream)
{
	struct fl_buf columns[COLUMN_COUNT] = {};
	struct fl_map numbers = {};

	for (u32 id = ROOT_COUNT; id < stacks->nodes.count; id++) {
		const struct fl_stack_node *node = &stacks->nodes.items[id];
		const struct fl_user_place *place = &node->place;
		uintptr_t number = (uintptr_t)fl_map_get(&numbers, place->origin, place->offset);

		fl_buf_add_varint(&columns[PARENTS], id - node->parent);
		fl_buf_add_varint(&columns[PLACE_NUMBERS], number);
		if (number)
			continue;
		fl_buf_add_varint(&columns[NEW_PLACES], place->origin);
		fl_buf_add_varint(&columns[NEW_PLACES], place->offset);
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it holds numbers. */
		fl_map_put(&numbers, place->origin, place->offset, (void *)(numbers.count + 1));
	}
	fl_add_columns(stream, columns, COLUMN_COUNT);
	fl_map_deinit(&numbers);
}

void fl_user_stacks_read(struct fl_user_stacks *stacks, const struct fl_buf *stream)
{
	struct fl_cursor cur = fl_cursor_over(stream->data, stream->size, NULL, 0);
	struct fl_cursor columns[COLUMN_COUNT];
	FL_VEC(struct fl_user_place) places = {};
	u64 distance, number, origin, offset;

	if (!fl_split_columns(cur, columns, COLUMN_COUNT))
		return;
	while (stacks->nodes.count < MAX_NODES && fl_cursor_varint(&columns[PARENTS], &distance) &&
	       fl_cursor_varint(&columns[PLACE_NUMBERS], &number)) {
		u64 parent = stacks->nodes.count - distance;

		if (!number && fl_cursor_varint(&columns[NEW_PLACES], &origin) &&
		    fl_cursor_varint(&columns[NEW_PLACES], &offset)) {
			*fl_vec_push(&places) = (struct fl_user_place){ origin, offset };
			number = places.count;
		}
		if (!number || number > places.count || parent >= stacks->nodes.count ||
		    stacks->nodes.items[parent].depth == FL_MAX_USER_FRAMES)
			break;
		add_node(stacks, parent, places.items[number - 1]);
	}
	fl_vec_deinit(&places);
}
