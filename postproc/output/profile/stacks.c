// SPDX-License-Identifier: GPL-2.0
#include "output/profile/stacks.h"

#include "analysis/profile/folded.h"
#include "analysis/profile/frame_names.h"
#include "base/text.h"
#include "output/digits.h"
#include "output/profile/weight.h"

#define INDENT "              "

static void add_visible(struct fl_buf *out, const char *text)
{
	fl_text_visible(out, text, strlen(text));
}

/* Readers cut a frame at its last plus sign, and take a bare number for the count. */
static bool needs_offset(const char *label)
{
	return strchr(label, '+') || !label[strspn(label, "0123456789. ")];
}

static void add_frame(struct fl_buf *out, const struct fl_calltree *tree,
		      const struct fl_node *node)
{
	const char *label = fl_frame_label(tree->context, node->function);
	const char *module = fl_module_of(node->function);

	fl_buf_add_string(out, INDENT);
	if (fl_is_nameless(node->function) && node->offset != FL_UNKNOWN) {
		if (module) {
			add_visible(out, module);
			fl_buf_add_byte(out, '`');
		}
		fl_add_hex(out, node->offset);
	} else {
		add_visible(out, label);
		if (node->offset != FL_UNKNOWN || needs_offset(label)) {
			fl_buf_add_byte(out, '+');
			fl_add_hex(out, node->offset == FL_UNKNOWN ? 0 : node->offset);
		}
	}
	fl_buf_add_byte(out, '\n');
}

void fl_write_stacks(FILE *out, const struct fl_profile *profile)
{
	const struct fl_calltree *tree = &profile->tree;
	const struct fl_function *no_stack = fl_no_stack(tree->context);
	struct fl_buf text = {};
	size_t count;
	u32 *leaves = fl_calltree_by_weight(tree, &count);

	/* FlameGraph's stackcollapse.pl drops the first three lines unread. */
	add_visible(&text, profile->unit.name);
	fl_buf_add_string(&text, profile->sampling.estimated.count ? "; " : "");
	fl_add_sampling(&text, profile);
	fprintf(out, "# faultline stacks --of %s\n# leaf first, then the weight in %s\n\n",
		fl_profile_names[profile->options.of], fl_buf_string(&text));
	for (size_t i = 0; i < count; i++) {
		const struct fl_node *node = fl_calltree_node(tree, leaves[i]);
		u64 weight = node->self;

		text.size = 0;
		for (; node->function; node = fl_calltree_node(tree, node->parent))
			if (node->function != no_stack)
				add_frame(&text, tree, node);
		fprintf(out, "\n%s%17s\n", fl_buf_string(&text),
			fl_format_weight(weight, &profile->unit).text);
	}
	fl_buf_deinit(&text);
	free(leaves);
}

struct folded_output {
	FILE *out;
	const struct fl_unit *unit;
};

static void write_folded_line(void *context, const char *stack, size_t size, u64 weight)
{
	const struct folded_output *output = context;

	fwrite(stack, 1, size, output->out);
	fprintf(output->out, " %s\n", fl_format_weight(weight, output->unit).text);
}

void fl_write_folded(FILE *out, const struct fl_profile *profile, u32 annotations)
{
	struct folded_output output = { out, &profile->unit };

	fl_fold(&profile->tree, annotations, write_folded_line, &output);
}
