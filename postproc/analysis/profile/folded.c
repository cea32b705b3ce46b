// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/folded.h"

#include <ctype.h>

#include "analysis/profile/frame_names.h"
#include "base/map.h"
#include "base/text.h"

#define ANONYMOUS "(anonymous namespace)"

struct namer {
	struct fl_context *context;
	u32 annotations;
	struct fl_map known; /* what frames_of() has worked out */
	struct fl_buf raw;
	struct fl_buf visible;
};

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* How much of @text is a C++ operator's name, whose brackets and arrows are not syntax. */
static size_t operator_length(const char *text)
{
	size_t word = strlen("operator");

	if (!starts_with(text, "operator"))
		return 0;
	return word + (starts_with(text + word, "()") ? 2 : strspn(text + word, "<>=-"));
}

/* How much of @text, which starts with "(", is part of a name instead of an argument list. */
static size_t parenthesised_name_length(const char *text, char before)
{
	const char *close = strchr(text, ')');

	if (starts_with(text, ANONYMOUS))
		return strlen(ANONYMOUS);
	/* A Go method: net/http.(*Client).Do */
	return before == '.' && close && close[1] == '.' ? close + 1 - text : 0;
}

/*
 * Append @text without its argument list and quotes, up to the "->" with which a JIT's map joins
 * an inlined method to its caller. Gives what follows that, or NULL.
 */
static const char *add_tidied(struct fl_buf *out, const char *text)
{
	const char *start = text;
	unsigned int nesting = 0;
	bool in_arguments = false;

	while (*text) {
		size_t length = operator_length(text);

		if (starts_with(text, "->")) {
			if (!nesting && text[2] && text[2] != ' ')
				return text + 2;
			length = 2;
		} else if (*text == '(' && !nesting && text > start) {
			length = parenthesised_name_length(text, text[-1]);
			in_arguments |= !length;
		} else if (*text == '<' || *text == '{') {
			nesting++;
		} else if ((*text == '>' || *text == '}') && nesting) {
			nesting--;
		}
		for (length = length ?: 1; length; length--, text++)
			if (!in_arguments && *text != '"' && *text != '\'')
				fl_buf_add_byte(out, *text == ';' ? ':' : *text);
	}
	return NULL;
}

static void add_replacing(struct fl_buf *out, const char *text, char blank)
{
	for (; *text; text++)
		fl_buf_add_byte(out, *text == ';' ? ':' : *text == ' ' ? blank : *text);
}

static void annotate(struct fl_buf *out, const struct fl_function *function, u32 annotations)
{
	/* FlameGraph counts the vDSO as the kernel's, like any other module in brackets. */
	bool kernel = function->flags & FL_FUNCTION_KERNEL ||
		      (!(function->flags & FL_FUNCTION_VERBATIM) && function->module &&
		       function->module[0] == '[');

	if (kernel && annotations & FL_ANNOTATE_KERNEL)
		fl_buf_add_string(out, "_[k]");
	else if (function->flags & FL_FUNCTION_JIT && annotations & FL_ANNOTATE_JIT)
		fl_buf_add_string(out, "_[j]");
}

static void add_symbol(struct namer *namer, const struct fl_function *function, bool java)
{
	const char *rest = function->name;

	for (bool inlined = false; rest; inlined = true) {
		if (inlined)
			fl_buf_add_byte(&namer->raw, ';');
		if (java && *rest == 'L' && memchr(rest, '/', strcspn(rest, "(")))
			rest++;
		rest = add_tidied(&namer->raw, rest);
		if (inlined)
			fl_buf_add_string(&namer->raw, "_[i]");
		else
			annotate(&namer->raw, function, namer->annotations);
	}
}

static void add_frames(struct namer *namer, const struct fl_function *function, bool java,
		       u64 address)
{
	struct fl_buf *out = &namer->raw;

	if (function->flags & FL_FUNCTION_VERBATIM) {
		add_replacing(out, fl_frame_label(namer->context, function), ' ');
		annotate(out, function, FL_ANNOTATE_KERNEL | FL_ANNOTATE_JIT);
	} else if (function->flags & FL_FUNCTION_LABEL) {
		add_replacing(out, function->name,
			      fl_frame_is(function, FL_NAMES_PROCESS) ? '_' : ' ');
	} else if (function->flags & FL_FUNCTION_UNKNOWN) {
		const char *module = fl_module_of(function) ?: "unknown";

		fl_buf_add_byte(out, '[');
		add_replacing(out, strcmp(module, "kernel") ? module : "[kernel.kallsyms]", ' ');
		if (address != FL_UNKNOWN)
			fl_buf_printf(out, " <%llx>", address);
		fl_buf_add_byte(out, ']');
		annotate(out, function, namer->annotations);
	} else {
		add_symbol(namer, function, java);
	}
}

/* Readers take "worker 2 17" for a frame with two counts. */
static void hide_trailing_number(struct fl_buf *name)
{
	size_t end = name->size;

	while (end && (isdigit(name->data[end - 1]) || name->data[end - 1] == '.'))
		end--;
	if (end && end < name->size && name->data[end - 1] == ' ' && isdigit(name->data[end]))
		name->data[end - 1] = '_';
}

/* One frame's name, or several with semicolons between where methods were inlined. */
static const char *frames_of(struct namer *namer, const struct fl_node *node, bool java)
{
	bool by_address = namer->annotations & FL_ANNOTATE_ADDRESS &&
			  fl_is_nameless(node->function);
	u64 address = by_address ? node->offset : FL_UNKNOWN;
	u64 key = (u64)node->function->id << 1 | java;
	const char *frames = fl_map_get(&namer->known, key, address);

	if (frames)
		return frames;
	namer->raw.size = namer->visible.size = 0;
	add_frames(namer, node->function, java, address);
	hide_trailing_number(&namer->raw);
	frames = fl_buf_string(&namer->raw);
	fl_text_visible(&namer->visible, frames, namer->raw.size);
	frames = fl_intern(namer->context, fl_buf_string(&namer->visible));
	fl_map_put(&namer->known, key, address, (void *)frames);
	return frames;
}

static u32 descend(struct fl_calltree *tree, u32 id, const char *frames)
{
	for (;;) {
		const char *end = strchrnul(frames, ';');
		const char *name = fl_intern_bytes(tree->context, frames, end - frames);

		id = fl_calltree_child(tree, id, fl_function_get(tree->context, name, NULL, 0),
				       FL_UNKNOWN);
		if (!*end)
			return id;
		frames = end + 1;
	}
}

/* Stacks that differed only in what the names lose become one. */
static void rename_tree(struct fl_calltree *renamed, const struct fl_calltree *tree,
			u32 annotations)
{
	struct namer namer = { .context = tree->context, .annotations = annotations };
	struct {
		u32 id;
		bool java;
	} *places = fl_calloc(tree->nodes.count, sizeof(*places));

	for (u32 id = 1; id < tree->nodes.count; id++) {
		const struct fl_node *node = fl_calltree_node(tree, id);
		bool java = places[node->parent].java;

		places[id].id = descend(renamed, places[node->parent].id,
					frames_of(&namer, node, java));
		places[id].java = java || (fl_frame_is(node->function, FL_NAMES_PROCESS) &&
					   starts_with(node->function->name, "java"));
		fl_calltree_add(renamed, places[id].id, node->self, node->count);
	}
	free(places);
	fl_map_deinit(&namer.known);
	fl_buf_deinit(&namer.raw);
	fl_buf_deinit(&namer.visible);
}

/* A node's own line, or all the lines below it: a sibling's can sort between the two. */
struct step {
	const char *name;
	size_t prefix_size;
	u32 node;
	bool below;
};

/* Backwards, since steps are taken from the end. */
static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left;
	const struct step *b = right;
	size_t i = 0;

	while (a->name[i] && a->name[i] == b->name[i])
		i++;
	return ((u8)b->name[i] ?: b->below ? ';' : 0) - ((u8)a->name[i] ?: a->below ? ';' : 0);
}

struct walk {
	struct fl_calltree tree;
	struct fl_children children;
	FL_VEC(struct step) steps;
	struct fl_buf line;
};

static void plan_children(struct walk *walk, u32 parent)
{
	const u32 *first = walk->children.first;
	size_t planned = walk->steps.count;

	for (u32 i = first[parent]; i < first[parent + 1]; i++) {
		u32 id = walk->children.nodes[i];
		const struct fl_node *node = fl_calltree_node(&walk->tree, id);
		struct step step = { node->function->name, walk->line.size, id, false };

		if (node->count || node->self)
			*fl_vec_push(&walk->steps) = step;
		step.below = true;
		if (first[id] < first[id + 1])
			*fl_vec_push(&walk->steps) = step;
	}
	if (walk->steps.count > planned)
		qsort(walk->steps.items + planned, walk->steps.count - planned, sizeof(struct step),
		      compare_steps);
}

void fl_fold(const struct fl_calltree *tree, u32 annotations,
	     void (*emit)(void *context, const char *stack, size_t size, u64 weight), void *context)
{
	struct walk walk = {};

	fl_calltree_init(&walk.tree, tree->context);
	rename_tree(&walk.tree, tree, annotations);
	fl_children_init(&walk.children, &walk.tree);
	plan_children(&walk, FL_ROOT);
	while (walk.steps.count) {
		struct step step = walk.steps.items[--walk.steps.count];

		walk.line.size = step.prefix_size;
		fl_buf_add_string(&walk.line, step.name);
		if (step.below) {
			fl_buf_add_byte(&walk.line, ';');
			plan_children(&walk, step.node);
		} else {
			emit(context, fl_buf_string(&walk.line), walk.line.size,
			     fl_calltree_node(&walk.tree, step.node)->self);
		}
	}
	fl_buf_deinit(&walk.line);
	fl_vec_deinit(&walk.steps);
	fl_children_deinit(&walk.children);
	fl_calltree_deinit(&walk.tree);
}
