// SPDX-License-Identifier: GPL-2.0
#include "model/calls/roles.h"

#include <fnmatch.h>

#define PADDING_PREFIX_SIZE 6 /* "__pfx_" */

/* From arch/x86/lib/retpoline.S, entry_64.S and fs/exec.c, and the thunks that compilers emit. */
static const struct {
	const char *pattern;
	enum fl_role role;
} known[] = {
	{ "\\[unknown]", FL_ROLE_NAMELESS },
	{ "__switch_to_asm", FL_ROLE_SWITCH_ASM },
	{ "__switch_to", FL_ROLE_SWITCH },
	{ "ret_from_fork", FL_ROLE_FORK_RETURN },
	{ "ret_from_fork_asm", FL_ROLE_FORK_RETURN },
	{ "setup_new_exec", FL_ROLE_EXEC },
	{ "finalize_exec", FL_ROLE_EXEC },
	{ "_start", FL_ROLE_PROGRAM_START },
	{ "*.cold", FL_ROLE_COLD_PART },
	{ "*.cold.[0-9]*", FL_ROLE_COLD_PART },
	{ "*\\[clone .cold]", FL_ROLE_COLD_PART },
	{ "__x86_indirect_*thunk*", FL_ROLE_INDIRECT_THUNK },
	{ "__llvm_retpoline_*", FL_ROLE_INDIRECT_THUNK },
	{ "*_return_thunk", FL_ROLE_RETURN_THUNK },
	{ "__x86_return_skl", FL_ROLE_RETURN_THUNK },
	{ "srso_*safe_ret", FL_ROLE_RETURN_THUNK },
	{ "__fentry__", FL_ROLE_FENTRY },
	/* The module's direct hooks, in kmod/hooks/direct_stubs.S. */
	{ "fl_fault_trampoline", FL_ROLE_FENTRY },
	{ "fl_fault_landing", FL_ROLE_DIVERSION },
	{ "fl_handle_mm_fault_body", FL_ROLE_INDIRECT_THUNK },
	{ "fl_site_trampoline", FL_ROLE_FENTRY },
	{ "fl_site_landing", FL_ROLE_DIVERSION },
	{ "fl_site_body", FL_ROLE_INDIRECT_THUNK },
	{ "fl_return_to_body", FL_ROLE_INDIRECT_THUNK },
	/* Their names in dumps of version 0.1.0. */
	{ "fl_direct_trampoline", FL_ROLE_FENTRY },
	{ "fl_direct_landing", FL_ROLE_OLD_DIVERSION },
	/* Call-depth tracking and FineIBT make calls land here. These override earlier rows. */
	{ "__pfx_*", FL_ROLE_PADDING },
	{ "__cfi_*", FL_ROLE_PADDING },
};

void fl_roles_init(struct fl_context *context, struct fl_roles *roles, bool keep_thunks)
{
	static const char *const names[FL_LABEL_COUNT] = {
		[FL_LABEL_UNKNOWN] = "[unknown]", [FL_LABEL_UNTRACED] = "[untraced]",
		[FL_LABEL_SYSCALL] = "[syscall]", [FL_LABEL_OFF_CPU] = "[off cpu]",
		[FL_LABEL_GUEST] = "[guest]",
	};

	*roles = (struct fl_roles){ .context = context, .keep_thunks = keep_thunks };
	for (size_t i = 0; i < FL_LABEL_COUNT; i++)
		roles->labels[i] = fl_function_get(roles->context,
						   fl_intern(roles->context, names[i]), NULL,
						   FL_FUNCTION_LABEL);
}

void fl_roles_deinit(struct fl_roles *roles)
{
	fl_vec_deinit(&roles->by_id);
	fl_map_deinit(&roles->by_address);
	fl_map_deinit(&roles->padded);
}

enum fl_role fl_role_learn(struct fl_roles *roles, const struct fl_function *function)
{
	enum fl_role role = FL_ROLE_PLAIN;

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (!fnmatch(known[i].pattern, function->name, 0))
			role = known[i].role;
	}
	if (roles->keep_thunks && (fl_role_is_thunk(role) || role == FL_ROLE_PADDING))
		role = FL_ROLE_PLAIN;
	while (roles->by_id.count <= function->id)
		fl_vec_push(&roles->by_id);
	roles->by_id.items[function->id] = role;
	return role;
}

const struct fl_function *fl_name_by_address(struct fl_roles *roles, const struct fl_frame *frame)
{
	const struct fl_function *nameless = frame->function;
	const struct fl_function *named;
	bool negative = (s64)frame->address < 0;
	char *name;

	if (frame->address == FL_UNKNOWN)
		return nameless;
	named = fl_map_get(&roles->by_address, nameless->id, frame->address);
	if (named)
		return named;
	name = fl_asprintf("[unknown @ %s0x%llx (%s)]", negative ? "-" : "",
			   negative ? -frame->address : frame->address,
			   nameless->module ?: "[unknown]");
	named = fl_function_get(roles->context, fl_intern(roles->context, name), nameless->module,
				nameless->flags);
	free(name);
	fl_map_put(&roles->by_address, nameless->id, frame->address, (void *)named);
	return named;
}

const struct fl_function *fl_padded_function(struct fl_roles *roles,
					     const struct fl_function *padding)
{
	const struct fl_function *function = fl_map_get(&roles->padded, padding->id, 0);

	if (!function) {
		function = fl_function_get(roles->context,
					   fl_intern(roles->context,
						     padding->name + PADDING_PREFIX_SIZE),
					   padding->module, padding->flags);
		fl_map_put(&roles->padded, padding->id, 0, (void *)function);
	}
	return function;
}
