// SPDX-License-Identifier: GPL-2.0
#include "model/calls/batch.h"

void fl_call_batch_reset(struct fl_call_batch *batch, u64 time_ns)
{
	fl_call_track_settle(batch->track);
	batch->reset = fl_call_track_mark(batch->track, time_ns);
	batch->births.count = 0;
	*fl_vec_push(&batch->births) = batch->reset;
	batch->time_ns = time_ns;
}

void fl_call_batch_init(struct fl_call_batch *batch, struct fl_call_track *track, u64 time_ns)
{
	*batch = (struct fl_call_batch){ .track = track };
	fl_call_batch_reset(batch, time_ns);
}

void fl_call_batch_deinit(struct fl_call_batch *batch)
{
	fl_vec_deinit(&batch->steps);
	fl_vec_deinit(&batch->births);
}

/* The steps that depend on when a stack was born. */
static void play_birth_step(struct fl_call_batch *batch, const struct fl_queued_step *queued,
			    u64 stamp_ns)
{
	struct fl_call_mark *birth = &batch->births.items[batch->births.count - 1];
	struct fl_call_track *track = batch->track;

	switch (queued->step) {
	case FL_STEP_ORPHAN:
		fl_call_track_adopt(track, queued->function, birth);
		fl_call_track_end(track, stamp_ns, false);
		break;
	case FL_STEP_ADOPT:
		fl_call_track_adopt(track, queued->function, birth);
		break;
	case FL_STEP_SUSPEND:
		*fl_vec_push(&batch->births) = fl_call_track_mark(track, queued->time_ns);
		break;
	case FL_STEP_RESUME:
		batch->births.count--;
		break;
	case FL_STEP_BORN_NOW:
		fl_call_track_settle(track);
		*birth = fl_call_track_mark(track, queued->time_ns);
		break;
	default:
		*birth = batch->reset;
	}
}

void fl_call_batch_flush(struct fl_call_batch *batch, u64 until_ns)
{
	u64 stamp_ns = batch->time_ns;

	fl_vec_for_each(queued, &batch->steps) {
		if (queued->step <= FL_STEP_JOIN) {
			fl_call_track_begin(batch->track, queued->function, stamp_ns,
					    queued->step == FL_STEP_JOIN);
			stamp_ns += (until_ns - stamp_ns) / batch->begins--;
		} else if (queued->step == FL_STEP_END || queued->step == FL_STEP_ABANDON) {
			fl_call_track_end(batch->track, stamp_ns, queued->step == FL_STEP_ABANDON);
		} else {
			play_birth_step(batch, queued, stamp_ns);
		}
	}
	batch->steps.count = 0;
	batch->time_ns = until_ns;
}
