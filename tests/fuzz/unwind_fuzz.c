// SPDX-License-Identifier: GPL-2.0
/* An ELF file, which is also taken for the stack: unwound and named from all over its code. */
#include "fuzz.h"

#include "symbols/unwind.h"

#define LOAD_ADDRESS 0x10000
#define STACK_ADDRESS 0x7000000
#define JIT_SIZE 0x1000
#define STARTS 96

struct process {
	struct fl_code_finder finder;
	struct fl_code_mapping program;
};

/* Small numbers are common in the input, so they are made to be code too. */
static bool find(struct fl_code_finder *finder, u64 address, struct fl_code_mapping *mapping)
{
	const struct fl_code_mapping *program =
		&container_of(finder, struct process, finder)->program;

	if (address >= program->start && address < program->end)
		*mapping = *program;
	else if (address < JIT_SIZE)
		*mapping = (struct fl_code_mapping){ .end = JIT_SIZE, .jit = true };
	else
		return false;
	return true;
}

/* Each four bytes become an address, in the program or in the stack. */
static u64 *make_stack(const u8 *data, size_t size)
{
	u64 *words = fl_calloc(size / 4 + 1, sizeof(*words));

	for (size_t i = 0; i < size / 4; i++) {
		u64 value = data[4 * i] | data[4 * i + 1] << 8;

		words[i] = data[4 * i + 2] & 1 ? STACK_ADDRESS + 8 * (i + value % 64) :
						 LOAD_ADDRESS + (value + i * 7) % size;
	}
	return words;
}

static void unwind_from(struct process *process, struct fl_thread_state *state, u64 offset)
{
	struct fl_code frames[FL_MAX_USER_FRAMES];
	struct fl_code_mapping mapping;
	struct fl_code_names names;
	bool cut;
	u32 depth;

	for (int i = 0; i < FL_REGISTER_COUNT; i++)
		fl_set_register(state, i, STACK_ADDRESS + 8 * (offset / 8 + (i != FL_REG_SP) * i));
	fl_set_register(state, FL_REG_IP, LOAD_ADDRESS + offset);
	depth = fl_unwind(state, &process->finder, frames, &cut);
	require(depth && frames[0].offset == offset);
	for (u32 i = 1; i < depth; i++)
		require(find(&process->finder, frames[i].address - 1, &mapping) ||
			find(&process->finder, frames[i].address, &mapping));
	fl_binary_describe(process->program.binary, offset, &names);
	for (u32 i = 0; i < names.count; i++)
		require(*names.places[i].symbol);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct process process = { { find }, { LOAD_ADDRESS, LOAD_ADDRESS + size } };
	struct fl_context context = {};
	struct fl_error err;

	if (!fl_binary_open_memory(&context, data, size, "/input", fuzz_options().symfs,
				   &process.program.binary, &err)) {
		u64 *words = make_stack(data, size);
		struct fl_thread_state state = {
			.is_32bit = fl_binary_is_32bit(process.program.binary),
			.stack = (const u8 *)words,
			.stack_size = size / 4 * sizeof(*words),
			.stack_address = STACK_ADDRESS,
		};

		/* In the seeds, code takes up much of the first quarter. */
		for (u64 i = 0; i < STARTS; i++)
			unwind_from(&process, &state,
				    (size / 4 * i / STARTS + data[size - 1]) % size);
		free(words);
		fl_binary_close(process.program.binary);
	}
	fl_context_deinit(&context);
	return 0;
}
