// SPDX-License-Identifier: GPL-2.0
/* Ring pages and both their packed forms. The input is taken as each in turn. */
#include "fuzz.h"

#include "dump/pack.h"
#include "dump/page.h"

static void check_interval(const struct fl_interval *time)
{
	if (time->duration_ns != FL_UNKNOWN)
		require(time->cpu_ns + time->blocked_ns + time->runnable_ns == time->duration_ns);
}

static void decode(const u8 *data, size_t size)
{
	static const struct fl_map no_files;
	struct fl_context names = {};
	struct fl_recording recording = { .context = &names,
					  .name = "input",
					  .content = FL_HAS_CAUSES };
	struct fl_page_context context = { .recording = &recording,
					   .clock = { 1, 1ULL << 31, 32 },
					   .files = &no_files,
					   .types = ~0U };
	struct fl_page_decoder decoder = { .context = &context };
	struct fl_cursor pages = fl_cursor_over(data, size, recording.name, 0);
	struct fl_page header;
	struct fl_error err;

	while (fl_cursor_left(&pages) && !fl_page_begin(&decoder, &pages, &header, &err)) {
		while (!fl_page_next(&decoder, &err)) {
			if (FL_OP_EVENTS & BIT(decoder.event.type))
				check_interval(&decoder.event.op.time);
			else if (decoder.event.type == FL_EVENT_WAIT)
				check_interval(&decoder.event.wait.time);
		}
	}
	fl_context_deinit(&names);
}

/* From a copy with no room to spare, so that the sanitizer sees a read past its end. */
static bool unpack(typeof(fl_unpack) *unpacker, const u8 *data, size_t size, struct fl_buf *pages)
{
	u8 *copy = memcpy(fl_calloc(size, 1), data, size);
	struct fl_cursor packed = fl_cursor_over(copy, size, "input", 0);
	bool sound = unpacker(&packed, pages);

	free(copy);
	if (sound) {
		require(pages->size <= FL_MAX_CHUNK_SIZE);
		decode(pages->data, pages->size);
	}
	return sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fl_buf joined = {}, pages = {};
	struct fl_packed packed = {};

	if (!size)
		return 0;
	unpack(fl_unpack_v1, data, size, &pages);
	unpack(fl_unpack, data, size, &pages);
	if (fl_pack(&packed, data, size)) {
		u64 noise = fl_hash_bytes(data, size);

		fl_packed_join(&packed, &joined);
		require(unpack(fl_unpack, joined.data, joined.size, &pages));
		require(pages.size == size && !memcmp(pages.data, data, size));
		/* Packed bytes that are nearly right are hard to come by in any other way. */
		for (u64 flips = noise % 3 + 1; flips--; noise = fl_hash_pair(noise, 0))
			joined.data[(noise >> 16) % joined.size] ^= noise >> 8;
		unpack(fl_unpack, joined.data, joined.size, &pages);
	} else {
		decode(data, size);
	}
	fl_packed_deinit(&packed);
	fl_buf_deinit(&joined);
	fl_buf_deinit(&pages);
	return 0;
}
