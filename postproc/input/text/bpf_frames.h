/* SPDX-License-Identifier: GPL-2.0 */
/* What the text of bpftrace and that of bcc's tools have in common. */
#ifndef FL_INPUT_TEXT_BPF_FRAMES_H
#define FL_INPUT_TEXT_BPF_FRAMES_H

#include "input/text/text_reader.h"

/* Add the frame "[#N] [ADDRESS] NAME[+OFFSET] [(FILE)]", or a bare address. */
void fl_add_bpf_frame(struct fl_text_reader *text, struct fl_slice line);

/* Under Python 3, some versions of bcc's tools print a name as b'name'. */
struct fl_slice fl_without_bytes_quotes(struct fl_slice name);

/* A blank line, a prompt, the echo of Ctrl-C, or what a tool says as it starts and stops. */
bool fl_is_bpf_banner(struct fl_slice line);

#endif
