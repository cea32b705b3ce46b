// SPDX-License-Identifier: GPL-2.0
#include "tracee.h"

#include <err.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/kernel_text.h"

#define CODE_SEGMENT_32 0x23

static void add_mapping(struct tracee *tracee, struct fl_code_mapping mapping, const char *path)
{
	struct fl_context *context = &tracee->context;

	mapping.jit = !*path;
	if (*path) {
		const char *name = fl_intern(context, path);
		struct fl_file *file = fl_cached(context, tracee, (uintptr_t)name, sizeof(*file));

		file->path = name;
		mapping.file = file;
		mapping.binary = strcmp(path, "[vdso]") ?
					 fl_binary_cache_get(&tracee->binaries, file) :
					 tracee->vdso;
	}
	*fl_vec_push(&tracee->mappings) = mapping;
}

static void read_mappings(struct tracee *tracee)
{
	char *path = fl_asprintf("/proc/%d/maps", tracee->pid);
	FILE *maps = fopen(path, "re");
	char line[8192];

	tracee->mappings.count = 0;
	while (maps && fgets(line, sizeof(line), maps)) {
		struct fl_code_mapping mapping = {};
		char *rest = line;
		bool executable;

		line[strcspn(line, "\n")] = '\0';
		mapping.start = strtoull(rest, &rest, 16);
		mapping.end = strtoull(rest + 1, &rest, 16);
		executable = rest[strlen(" rw")] == 'x';
		mapping.offset = strtoull(rest + strlen(" rwxp"), &rest, 16);
		if (executable)
			add_mapping(tracee, mapping, rest + strcspn(rest, "/["));
	}
	if (maps)
		fclose(maps);
	free(path);
}

static bool search(const struct tracee *tracee, u64 address, struct fl_code_mapping *found)
{
	fl_vec_for_each(mapping, &tracee->mappings) {
		if (address >= mapping->start && address < mapping->end) {
			*found = *mapping;
			return true;
		}
	}
	return false;
}

static bool find(struct fl_code_finder *finder, u64 address, struct fl_code_mapping *found)
{
	struct tracee *tracee = container_of(finder, struct tracee, finder);

	if (search(tracee, address, found))
		return true;
	read_mappings(tracee);
	return search(tracee, address, found);
}

static void describe(struct fl_stack_namer *namer, const struct fl_code *code, s32 pid,
		     struct fl_code_names *names)
{
	struct tracee *tracee = container_of(namer, struct tracee, namer);
	const struct fl_jit_process process = { .pid = pid };
	struct fl_code_mapping mapping;
	struct fl_error error;

	if (code->file) {
		if (search(tracee, code->address, &mapping) && mapping.binary)
			fl_binary_describe(mapping.binary, code->offset, names);
		return;
	}
	if (!tracee->jit.text.size && fl_jit_map_load(&tracee->jit, &process, &error) > FL_END)
		warnx("%s", error.text);
	fl_jit_map_describe(&tracee->jit, code->address, names);
}

struct tracee *tracee_start(char **argv)
{
	struct tracee *tracee = fl_calloc(1, sizeof(*tracee));
	struct fl_error error;
	size_t size;
	const void *vdso = fl_own_vdso(&size);

	tracee->binaries.context = &tracee->context;
	tracee->namer = (struct fl_stack_namer){ .context = &tracee->context,
						 .describe = describe };
	tracee->finder.find = find;
	fl_binary_open_memory(&tracee->context, vdso, size, "[vdso]", NULL, &tracee->vdso, &error);
	tracee->pid = fork();
	if (!tracee->pid) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execvp(argv[0], argv);
		_exit(127);
	}
	if (tracee->pid < 0 || waitpid(tracee->pid, NULL, 0) < 0 ||
	    ptrace(PTRACE_SETOPTIONS, tracee->pid, NULL, PTRACE_O_EXITKILL))
		err(1, "cannot trace %s", argv[0]);
	return tracee;
}

int tracee_resume(struct tracee *tracee, bool step, int signal)
{
	int status;

	if (ptrace(step ? PTRACE_SINGLESTEP : PTRACE_CONT, tracee->pid, NULL, (long)signal) ||
	    waitpid(tracee->pid, &status, 0) < 0)
		err(1, "ptrace");
	if (!WIFSTOPPED(status) && status)
		errx(1, "the program ended with status %#x", status);
	return WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
}

static void read_registers(struct tracee *tracee)
{
	struct user_regs_struct r;

	if (ptrace(PTRACE_GETREGS, tracee->pid, NULL, &r))
		err(1, "ptrace");
	tracee->state = (struct fl_thread_state){
		.registers = { r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
			       r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip },
		.known = BIT(FL_REGISTER_COUNT) - 1,
		.is_32bit = r.cs == CODE_SEGMENT_32,
	};
}

void tracee_unwind(struct tracee *tracee)
{
	struct iovec local = { tracee->bytes, sizeof(tracee->bytes) }, remote = local;
	struct fl_thread_state *state = &tracee->state;
	ssize_t size;

	read_registers(tracee);
	state->stack = tracee->bytes;
	state->stack_address = state->registers[FL_REG_SP];
	memcpy(&remote.iov_base, &state->stack_address, sizeof(remote.iov_base));
	size = process_vm_readv(tracee->pid, &local, 1, &remote, 1, 0);
	state->stack_size = FL_MAX(size, 0);
	tracee->stack = (struct fl_user_stack){ .frames = tracee->frames, .pid = tracee->pid };
	tracee->stack.depth = fl_unwind(state, &tracee->finder, tracee->frames, &tracee->stack.cut);
}

void tracee_print(struct tracee *tracee)
{
	const struct fl_named_stack *named = fl_stack_namer_name(&tracee->namer, &tracee->stack);
	const struct fl_location *caller = named->caller;

	for (u32 i = 0; i < named->depth; i++)
		printf("%s%s", i ? ";" : "", named->frames[i].frame.function->name);
	printf("%s\t%s\t%s:%u\n", named->cut ? ";[cut]" : "",
	       caller ? caller->frame.function->name : "",
	       caller && caller->source ? basename(caller->source) : "", caller ? caller->line : 0);
}

void tracee_destroy(struct tracee *tracee)
{
	fl_vec_deinit(&tracee->mappings);
	fl_stack_namer_deinit(&tracee->namer);
	fl_jit_map_deinit(&tracee->jit);
	fl_binary_close(tracee->vdso);
	fl_binary_cache_deinit(&tracee->binaries);
	fl_context_deinit(&tracee->context);
	free(tracee);
}
