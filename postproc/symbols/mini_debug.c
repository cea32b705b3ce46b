// SPDX-License-Identifier: GPL-2.0
#include "symbols/mini_debug.h"

#include <lzma.h>

/* A browser's is about 30 MiB. */
#define MAX_SIZE (256U << 20)
#define STEP (256U << 10)

static bool decompress(const Elf_Data *data, struct fl_buf *out)
{
	lzma_stream stream = { .next_in = data->d_buf, .avail_in = data->d_size };
	lzma_ret result = lzma_stream_decoder(&stream, MAX_SIZE, 0);

	while (result == LZMA_OK && out->size < MAX_SIZE) {
		stream.next_out = fl_buf_reserve(out, STEP);
		stream.avail_out = STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		out->size = stream.total_out;
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END;
}

Elf *fl_mini_debug_open(Elf *elf, struct fl_buf *storage)
{
	GElf_Shdr header;
	Elf_Data *data = fl_elf_section_data(elf, ".gnu_debugdata", &header);

	if (data && decompress(data, storage))
		return fl_elf_from_memory((char *)storage->data, storage->size);
	fl_buf_deinit(storage);
	return NULL;
}
