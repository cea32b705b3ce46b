// SPDX-License-Identifier: GPL-2.0
#include "record/embed.h"

#include <stdio.h>
#include <sys/ioctl.h>

#include "base/context.h"
#include "dump/ring_cursor.h"
#include "record/embed_user.h"
#include "symbols/kallsyms.h"

struct addresses {
	struct fl_page_context context;
	struct fl_map seen; /* by address, or by offset and file */
	FL_VEC(u64) kernel;
	fl_user_places user;
};

static bool is_new(struct addresses *addresses, u64 address, const struct fl_file *file)
{
	if (fl_map_get(&addresses->seen, address, (uintptr_t)file))
		return false;
	fl_map_put(&addresses->seen, address, (uintptr_t)file, addresses);
	return true;
}

static void note_kernel_address(struct addresses *addresses, u64 address)
{
	if (is_new(addresses, address, NULL))
		*fl_vec_push(&addresses->kernel) = address;
}

/* A reader looks up a return address by the byte before it, and an interrupted one as it is. */
static void note_kernel_stack(struct addresses *addresses, const struct fl_raw_stack *stack)
{
	for (u16 i = 0; i < stack->depth; i++) {
		note_kernel_address(addresses, fl_raw_frame(stack, i) - 1);
		note_kernel_address(addresses, fl_raw_frame(stack, i));
	}
}

static void note_instruction(struct addresses *addresses, const struct fl_fault_detail *fault)
{
	if (fault->mode == FL_MODE_KERNEL)
		note_kernel_address(addresses, fault->ip.address);
	else if (fault->ip.file && is_new(addresses, fault->ip.offset, fault->ip.file))
		*fl_vec_push(&addresses->user) = fl_user_place_of(&fault->ip, 0);
}

static void collect(struct addresses *addresses, const struct fl_dump *dump,
		    const struct fl_dump_ring *ring)
{
	struct fl_ring_cursor *cursor = fl_calloc(1, sizeof(*cursor));
	const struct fl_page_decoder *decoder = &cursor->decoder;

	fl_ring_cursor_init(cursor, dump, ring, &addresses->context);
	while (fl_ring_cursor_advance(cursor)) {
		enum fl_event_type type = cursor->event->type;

		if (type == FL_EVENT_FAULT)
			note_instruction(addresses, &cursor->event->op.fault);
		if (type == FL_EVENT_WAIT || type == FL_EVENT_SAMPLE)
			note_kernel_stack(addresses, &decoder->kernel_stack);
		if (type == FL_EVENT_WAIT)
			note_kernel_stack(addresses, &decoder->waker_stack);
		if (type == FL_EVENT_CALL_ENTER || type == FL_EVENT_CALL_EXIT)
			note_kernel_address(addresses, decoder->function);
	}
	fl_ring_cursor_deinit(cursor);
	free(cursor);
}

/* The strings point into @text, which is cut up. */
static bool parse_symbol(char *text, u64 address, struct fl_kernel_symbol *symbol)
{
	char *numbers = strchr(text, '+');
	char *module;

	if (!numbers)
		return false;
	*numbers = '\0';
	*symbol = (struct fl_kernel_symbol){ .name = text, .type = 't' };
	symbol->address = address - strtoull(numbers + 1, &numbers, 16);
	symbol->size = *numbers ? strtoull(numbers + 1, &numbers, 16) : 0;
	module = strchr(numbers, '[');
	if (module) {
		module[strcspn(module, "]")] = '\0';
		symbol->module = module + 1;
	}
	return symbol->size;
}

static void name_kernel(struct addresses *addresses, int control, struct fl_buf *stream)
{
	struct fl_kernel_symbol symbol = {};
	struct fl_symbol_request request;

	fl_vec_sort(&addresses->kernel, fl_compare_u64);
	fl_vec_for_each(address, &addresses->kernel) {
		if (*address - symbol.address < symbol.size)
			continue;
		request.address = *address;
		if (!ioctl(control, FL_IOC_SYMBOL, &request) &&
		    parse_symbol(request.text, *address, &symbol))
			fl_kallsyms_write(stream, &symbol);
	}
}

static enum fl_status write_stream(struct fl_dump_writer *writer, enum fl_stream stream,
				   const struct fl_buf *bytes, struct fl_error *err)
{
	return fl_dump_write_stream(writer, stream, FL_CHUNK_ZSTD, bytes->data, bytes->size, err);
}

enum fl_status fl_embed_symbols(const struct fl_dump *dump, const struct fl_session *session,
				struct fl_user_stacks *stacks, struct fl_dump_writer *writer,
				struct fl_error *err)
{
	struct fl_context *context = stacks->context;
	struct fl_recording recording = { .context = context, .name = dump->source->name };
	struct addresses addresses = {
		.context = { .recording = &recording,
			     .clock = fl_clock_of(&dump->info),
			     .files = &dump->files,
			     .types = ~0U },
	};
	struct fl_buf kernel = {}, names = {}, frames = {};
	enum fl_status status;

	fl_vec_for_each(ring, &dump->rings)
		collect(&addresses, dump, *ring);
	name_kernel(&addresses, session->symbols, &kernel);
	fl_unwind_and_name(dump, &session->files, stacks, &addresses.user, &names);
	if (dump->info.flags & FL_RECORD_STACKS)
		fl_user_stacks_write(stacks, &frames);
	status = write_stream(writer, FL_STREAM_KERNEL_SYMBOLS, &kernel, err);
	status = status ?: write_stream(writer, FL_STREAM_USER_NAMES, &names, err);
	status = status ?: write_stream(writer, FL_STREAM_USER_STACKS, &frames, err);
	fl_buf_deinit(&kernel);
	fl_buf_deinit(&names);
	fl_buf_deinit(&frames);
	fl_vec_deinit(&addresses.kernel);
	fl_vec_deinit(&addresses.user);
	fl_map_deinit(&addresses.seen);
	return status;
}

u64 fl_kernel_stext(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	u64 address = 0;
	char line[1024];

	while (symbols && fgets(line, sizeof(line), symbols)) {
		if (strstr(line, " _stext\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	if (symbols)
		fclose(symbols);
	return address;
}
