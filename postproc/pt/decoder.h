/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes one slice at a time. The steps depend only on the slice,
 * never on what the decoder did before, so any thread's decoder gives the same ones.
 */
#ifndef FL_PT_DECODER_H
#define FL_PT_DECODER_H

#include "pt/code.h"
#include "pt/step.h"

struct fl_pt_decoder; /* opaque; one thread at a time */

struct fl_pt_decoder *fl_pt_decoder_create(const struct fl_pt_code *code);
void fl_pt_decoder_destroy(struct fl_pt_decoder *decoder);

void fl_pt_decoder_begin(struct fl_pt_decoder *decoder, const struct fl_pt_stream *stream,
			 const struct fl_pt_slice *slice);
/* Append steps until there are about @limit. Returns whether the slice is finished. */
bool fl_pt_decoder_run(struct fl_pt_decoder *decoder, struct fl_pt_steps *steps, size_t limit);

#endif
