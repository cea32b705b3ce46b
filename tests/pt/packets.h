/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The packet side of the encoder: TNT buffering, IP compression and timing packets, on top of
 * libipt's encoder. Every function exits the program on failure.
 */
#ifndef FL_TESTS_PT_PACKETS_H
#define FL_TESTS_PT_PACKETS_H

#include <intel-pt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* See Options in encoding.py. */
struct fl_packet_options {
	unsigned int full_ips, long_tnt, deferred_tips, padding, tsc, mtc, cyc;
	unsigned int mtc_shift, tsc_per_ctc, nominal_ratio, core_ratio;
};

#define FL_MAX_DEFERRED_TIPS 4

struct fl_packets {
	struct fl_packet_options options;
	uint64_t offset; /* bytes written */
	uint64_t now; /* the TSC; may be set directly only while tracing is stopped */

	FILE *out;
	struct pt_encoder *encoder;
	uint8_t scratch[32];
	struct pt_packet_tnt tnt;
	uint64_t deferred[FL_MAX_DEFERRED_TIPS];
	unsigned int nr_deferred;
	uint64_t last_ip;
	uint64_t last_cycle;
};

void fl_packets_init(struct fl_packets *p, const struct fl_packet_options *options, FILE *out);
void fl_packets_deinit(struct fl_packets *p);

/* Move the clock on to @tsc, writing each MTC that falls due. */
void fl_packets_advance(struct fl_packets *p, uint64_t tsc);

void fl_packets_taken(struct fl_packets *p, bool taken);
/* The TIP of a near indirect call or jump, which alone may be deferred. */
void fl_packets_indirect(struct fl_packets *p, uint64_t target);
/* A FUP, TIP, TIP.PGE or TIP.PGD. An @ip of 0 is suppressed. */
void fl_packets_ip(struct fl_packets *p, enum pt_packet_type type, uint64_t ip);
void fl_packets_exec_mode(struct fl_packets *p);
void fl_packets_pip(struct fl_packets *p, uint64_t cr3);
/* TSC, TMA and CBR. Only while branches aren't traced. */
void fl_packets_clocks(struct fl_packets *p);
/* An OVF, after which the clock reads @tsc. */
void fl_packets_overflow(struct fl_packets *p, uint64_t tsc);
/* PSB to PSBEND. @ip is 0 while branches aren't traced, and @cr3 is 0 for no PIP. */
void fl_packets_sync(struct fl_packets *p, uint64_t ip, uint64_t cr3);

#endif
