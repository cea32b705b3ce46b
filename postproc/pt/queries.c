// SPDX-License-Identifier: GPL-2.0
#include "pt/queries.h"

#define LONG_TNT_BITS 47

void fl_pt_queries_begin(struct fl_pt_queries *queries, const struct fl_pt_segment *segment,
			 const struct pt_config *config, u64 tsc)
{
	struct pt_config own = *config;
	struct fl_buf bytes = queries->bytes;
	struct fl_pt_survey survey;
	uint64_t ip;

	pt_qry_free_decoder(queries->decoder);
	bytes.size = 0;
	fl_buf_add(&bytes, segment->bytes, segment->size);
	survey = fl_pt_blank_asides(bytes.data, bytes.size);
	own.size = sizeof(own);
	own.begin = bytes.data;
	/* libipt reads ahead, and a bad packet would cost the good ones just before it. */
	own.end = bytes.data + survey.good_size;
	/* fl_pt_read_sync() allows for this erratum on any CPU, and the two must agree. */
	own.errata.bdm70 = 1;
	*queries = (struct fl_pt_queries){
		.decoder = pt_qry_alloc_decoder(&own), .bytes = bytes, .survey = survey, .tsc = tsc
	};
	queries->status = pt_qry_sync_set(queries->decoder, &ip, 0);
}

void fl_pt_queries_deinit(struct fl_pt_queries *queries)
{
	pt_qry_free_decoder(queries->decoder);
	fl_buf_deinit(&queries->bytes);
	*queries = (struct fl_pt_queries){};
}

static void add(const struct fl_pt_queries *queries, struct fl_pt_items *items,
		enum fl_pt_item_type type, u64 value, u8 bits)
{
	if (!queries->in_guest || type >= FL_PT_ITEM_OVERFLOW)
		*fl_vec_push(items) = (struct fl_pt_item){ value, queries->tsc, type, bits };
}

/*
 * libipt gives one bit at a time. The bits of one packet must end up in one item, as a target that
 * was held back follows that packet. So a full item gives up its oldest bits, not its newest.
 */
static void add_bit(const struct fl_pt_queries *queries, struct fl_pt_items *items, bool taken)
{
	struct fl_pt_item *last;

	fl_vec_reserve(items, items->count + 1);
	last = items->items + items->count - !!items->count;
	if (!items->count || last->type != FL_PT_ITEM_BITS || last->tsc != queries->tsc) {
		add(queries, items, FL_PT_ITEM_BITS, taken, 1);
	} else if (last->bits < FL_PT_MAX_ITEM_BITS) {
		last->value = last->value << 1 | taken;
		last->bits++;
	} else {
		u64 newest = last->value & ((1ULL << LONG_TNT_BITS) - 1);

		last->value >>= LONG_TNT_BITS;
		last->bits -= LONG_TNT_BITS;
		add(queries, items, FL_PT_ITEM_BITS, newest << 1 | taken, LONG_TNT_BITS + 1);
	}
}

static void note_time(struct fl_pt_queries *queries)
{
	uint64_t tsc;

	if (pt_qry_time(queries->decoder, &tsc, NULL, NULL) >= 0)
		queries->tsc = fl_pt_widen_tsc(tsc, queries->tsc);
}

/* The trace says which comes next, a bit or a target. A query for the other one changes nothing. */
static void read_branch(struct fl_pt_queries *queries, struct fl_pt_items *items)
{
	uint64_t target = 0;
	int taken = 0;
	int status = pt_qry_cond_branch(queries->decoder, &taken);
	bool is_bit = status != -pte_bad_query;

	queries->status = is_bit ? status : pt_qry_indirect_branch(queries->decoder, &target);
	if (queries->status < 0)
		return;
	note_time(queries);
	if (is_bit)
		add_bit(queries, items, taken);
	else
		add(queries, items, FL_PT_ITEM_TARGET,
		    queries->status & pts_ip_suppressed ? 0 : target, 0);
}

/* @ip is where the code goes on, or 0 if the trace does not say. */
static void note_paging(struct fl_pt_queries *queries, struct fl_pt_items *items, bool guest,
			u64 ip)
{
	if (guest == queries->in_guest)
		return;
	queries->in_guest = guest;
	if (guest)
		add(queries, items, FL_PT_ITEM_GUEST, 0, 0);
	else if (ip)
		add(queries, items, FL_PT_ITEM_TARGET, ip, 0);
}

static enum fl_pt_transaction transaction_of(const struct pt_event *event)
{
	if (event->variant.tsx.speculative)
		return FL_PT_TX_BEGINS;
	return event->variant.tsx.aborted && !event->status_update ? FL_PT_TX_ABORTS :
								     FL_PT_TX_ENDS;
}

static u64 given(const struct pt_event *event, u64 ip)
{
	return event->ip_suppressed ? 0 : ip;
}

static void add_event(struct fl_pt_queries *queries, struct fl_pt_items *items,
		      const struct pt_event *event)
{
	const typeof(event->variant) *is = &event->variant;

	switch (event->type) {
	case ptev_enabled:
	case ptev_disabled:
		/* From libipt 2.1 on, a sync point also reports whether tracing is on, as these. */
		if (event->status_update)
			break;
		if (event->type == ptev_enabled)
			add(queries, items, FL_PT_ITEM_START, given(event, is->enabled.ip), 0);
		else
			add(queries, items, FL_PT_ITEM_STOP, given(event, is->disabled.ip), 0);
		break;
	case ptev_async_disabled:
		add(queries, items, FL_PT_ITEM_SOURCE, is->async_disabled.at, 0);
		add(queries, items, FL_PT_ITEM_STOP, given(event, is->async_disabled.ip), 0);
		break;
	case ptev_async_branch:
		add(queries, items, FL_PT_ITEM_SOURCE, is->async_branch.from, 0);
		add(queries, items, FL_PT_ITEM_TARGET, given(event, is->async_branch.to), 0);
		break;
	case ptev_overflow:
		queries->overflows++;
		add(queries, items, FL_PT_ITEM_OVERFLOW, given(event, is->overflow.ip), 0);
		break;
	case ptev_exec_mode:
		add(queries, items, FL_PT_ITEM_MODE, given(event, is->exec_mode.ip),
		    is->exec_mode.mode);
		break;
	case ptev_tsx:
		add(queries, items, FL_PT_ITEM_TRANSACTION,
		    event->status_update ? 0 : given(event, is->tsx.ip), transaction_of(event));
		break;
	case ptev_paging:
		note_paging(queries, items, is->paging.non_root, 0);
		break;
	case ptev_async_paging:
		note_paging(queries, items, is->async_paging.non_root,
			    given(event, is->async_paging.ip));
		break;
	default:
		break;
	}
}

static void read_event(struct fl_pt_queries *queries, struct fl_pt_items *items)
{
	struct pt_event event;

	queries->status = pt_qry_event(queries->decoder, &event, sizeof(event));
	if (queries->status < 0)
		return;
	if (event.has_tsc)
		queries->tsc = fl_pt_widen_tsc(event.tsc, queries->tsc);
	add_event(queries, items, &event);
}

static void finish(struct fl_pt_queries *queries, struct fl_pt_items *items)
{
	bool reached_end = queries->status == -pte_eos;

	/* libipt reports an overflow only once it has seen what follows. */
	if (reached_end && queries->overflows < queries->survey.overflows)
		add(queries, items, FL_PT_ITEM_OVERFLOW, 0, 0);
	if (!reached_end)
		add(queries, items, FL_PT_ITEM_NONSENSE, 0, 0);
	else if (queries->survey.bad)
		add(queries, items, FL_PT_ITEM_BAD, queries->survey.good_size, 0);
	else
		add(queries, items, FL_PT_ITEM_END, 0, 0);
	pt_qry_free_decoder(queries->decoder);
	queries->decoder = NULL;
}

bool fl_pt_queries_read(struct fl_pt_queries *queries, struct fl_pt_items *items, size_t limit)
{
	while (queries->status >= 0 && items->count < limit) {
		if (queries->status & pts_event_pending)
			read_event(queries, items);
		else
			read_branch(queries, items);
	}
	if (queries->status < 0)
		finish(queries, items);
	return queries->status < 0;
}
