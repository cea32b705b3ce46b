// SPDX-License-Identifier: GPL-2.0
/* Our packet parser and clock against libipt's, on traces from real hardware. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
#include <stdio.h>
#include <unistd.h>

#include "pt/items.h"
#include "pt/trace.h"

#define DIRECTORY "../shared/data/quipper"
#define SKIPPED 77

/* Take whichever answer is next, a bit or a target. Returns whether it is a target. */
static bool next_answer(struct pt_query_decoder *query, int *status, uint64_t *value)
{
	struct pt_event event;
	int taken = 0;

	while (*status > 0 && (*status & pts_event_pending))
		*status = pt_qry_event(query, &event, sizeof(event));
	*status = pt_qry_cond_branch(query, &taken);
	*value = taken;
	if (*status != -pte_bad_query)
		return false;
	*status = pt_qry_indirect_branch(query, value);
	return true;
}

/* Returns how many answers were compared. */
static size_t compare(const struct fl_pt_items *items, const struct pt_config *config)
{
	struct pt_query_decoder *query = pt_qry_alloc_decoder(config);
	uint64_t value, tsc;
	int status = pt_qry_sync_set(query, &value, 0);
	size_t count = 0;

	fl_vec_for_each(item, items) {
		bool is_target = item->type == FL_PT_ITEM_TARGET &&
				 (item == items->items || item[-1].type != FL_PT_ITEM_SOURCE);

		for (int left = is_target ? 1 : item->bits; left--; count++) {
			assert_int_equal(next_answer(query, &status, &value), is_target);
			assert_true(status >= 0);
			assert_int_equal(value, is_target ? item->value : item->value >> left & 1);
			pt_qry_time(query, &tsc, NULL, NULL);
			assert_int_equal(tsc, item->tsc);
		}
	}
	pt_qry_free_decoder(query);
	return count;
}

static size_t compare_stream(const struct fl_pt_trace *trace, const struct fl_pt_stream *stream)
{
	struct pt_config config = trace->config;
	struct fl_pt_items items = {};
	struct fl_buf scratch = {};
	const u8 *bytes = fl_pt_stream_bytes(stream, 0, stream->size, &scratch);
	struct fl_pt_segment segment;
	size_t count = 0;

	config.size = sizeof(config);
	for (size_t at = 0; at < stream->size; at += segment.size) {
		segment.bytes = bytes + at;
		segment.size = fl_pt_segment_size(segment.bytes, stream->size - at);
		segment.start = fl_pt_read_sync(segment.bytes, segment.size);
		config.begin = (u8 *)segment.bytes;
		config.end = config.begin + segment.size;
		if (fl_pt_read_items(&segment, &config, segment.start.tsc, &items))
			count += compare(&items, &config);
	}
	fl_vec_deinit(&items);
	fl_buf_deinit(&scratch);
	return count;
}

static void every_bit_target_and_time_is_libipts(void **state)
{
	struct fl_context context = {};
	struct fl_pt_trace trace = {};
	struct fl_source source;
	struct fl_error err;
	size_t count = 0;

	assert_int_equal(fl_source_open(&context, &source, *state, &err), FL_OK);
	trace.data = fl_perf_data_create(&source);
	trace.recording = &trace.data->recording;
	assert_int_equal(fl_perf_data_load(trace.data, &err), FL_OK);
	fl_pt_trace_from_perf(&trace);
	fl_vec_for_each(stream, &trace.streams)
		count += compare_stream(&trace, stream);
	/* Each file has about 389,000, a few of them in segments that are not ordinary. */
	assert_in_range(count, 300000, 390000);
	fl_pt_trace_deinit(&trace);
	fl_perf_data_destroy(trace.data);
	fl_source_close(&source);
	fl_context_deinit(&context);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(every_bit_target_and_time_is_libipts,
					  DIRECTORY "/perf.data.intel_pt-4.14"),
		cmocka_unit_test_prestate(every_bit_target_and_time_is_libipts,
					  DIRECTORY "/perf.data.piped.intel_pt-4.14"),
	};

	if (access(DIRECTORY, F_OK)) {
		puts("needs the public sample files in " DIRECTORY);
		return SKIPPED;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
