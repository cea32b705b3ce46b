// SPDX-License-Identifier: GPL-2.0
/*
 * Turn one CPU's branches into the PT that the CPU would have written.
 *
 *	encoder TRACE [NAME=NUMBER | START-END]... <BRANCHES
 *
 * The names are those of Options in encoding.py, and each range is an address filter.
 * Prints "OFFSET TSC" every so often: places between packets, where the trace may be cut.
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "packets.h"

/* Kind, in flow.py, has these in the same order and says what they mean. */
enum kind {
	NOT_TAKEN,
	TAKEN,
	JUMP,
	JUMP_INDIRECT,
	CALL,
	CALL_INDIRECT,
	RETURN,
	SYSCALL,
	SYSRET,
	IRET,
	INTERRUPT,
	CR3,
	START,
	STOP,
	OVERFLOW,
};

struct branch {
	uint64_t tsc, source, target;
	uint32_t kind, size;
};

#define RETURN_STACK_DEPTH 64
#define MAX_FILTERS 4
#define CUT_SPACING 64

struct tracer {
	struct fl_packets packets;
	unsigned int compress_returns, user, kernel, pip, psb_period;
	struct {
		uint64_t start, end;
	} filters[MAX_FILTERS];
	unsigned int nr_filters;

	bool enabled; /* PacketEn: the code now running is traced */
	uint64_t cr3;
	uint64_t last_psb;
	uint64_t returns[RETURN_STACK_DEPTH];
	unsigned int top, depth;
};

static bool privilege_traced(const struct tracer *t, uint64_t ip)
{
	return ip >> 63 ? t->kernel : t->user;
}

static bool traced(const struct tracer *t, uint64_t ip)
{
	bool inside = !t->nr_filters;

	for (unsigned int i = 0; i < t->nr_filters; i++)
		inside |= ip >= t->filters[i].start && ip < t->filters[i].end;
	return inside && privilege_traced(t, ip);
}

static void sync_point(struct tracer *t, uint64_t ip)
{
	fl_packets_sync(&t->packets, t->enabled ? ip : 0, t->pip ? t->cr3 : 0);
	t->last_psb = t->packets.offset;
	t->depth = 0;
}

static void enable_if_traced(struct tracer *t, uint64_t ip)
{
	t->enabled = traced(t, ip);
	t->depth = 0;
	if (t->enabled) {
		/* Or the sideband written meanwhile would seem to come after the code that needs
		 * it. */
		if (!t->packets.options.mtc)
			fl_packets_clocks(&t->packets);
		fl_packets_exec_mode(&t->packets);
		fl_packets_ip(&t->packets, ppt_tip_pge, ip);
	}
}

/* The CPU tells where it left for, unless that is a privilege level it may not trace. */
static void disable(struct tracer *t, uint64_t target)
{
	fl_packets_ip(&t->packets, ppt_tip_pgd, privilege_traced(t, target) ? target : 0);
	t->enabled = false;
}

static void push_return(struct tracer *t, uint64_t address)
{
	t->returns[++t->top % RETURN_STACK_DEPTH] = address;
	if (t->depth < RETURN_STACK_DEPTH)
		t->depth++;
}

/* A return takes a call off the stack even if it goes elsewhere, as a retpoline's does. */
static void encode_return(struct tracer *t, uint64_t target)
{
	if (t->compress_returns && t->depth && t->returns[t->top % RETURN_STACK_DEPTH] == target)
		fl_packets_taken(&t->packets, true);
	else
		fl_packets_ip(&t->packets, ppt_tip, target);
	if (t->depth) {
		t->top--;
		t->depth--;
	}
}

/* A branch that both starts and ends in traced code. */
static void encode_inside(struct tracer *t, const struct branch *b)
{
	uint64_t next = b->source + b->size;

	switch (b->kind) {
	case NOT_TAKEN:
	case TAKEN:
		fl_packets_taken(&t->packets, b->kind == TAKEN);
		break;
	case JUMP:
		break;
	case CALL:
		if (b->target != next)
			push_return(t, next);
		break;
	case CALL_INDIRECT:
		push_return(t, next);
		/* fall through */
	case JUMP_INDIRECT:
		fl_packets_indirect(&t->packets, b->target);
		break;
	case RETURN:
		encode_return(t, b->target);
		break;
	default:
		fl_packets_ip(&t->packets, ppt_tip, b->target);
	}
}

static void encode_running(struct tracer *t, const struct branch *b)
{
	fl_packets_advance(&t->packets, b->tsc);
	/* A CPU lets a PSB come a little late, so that it may follow any kind of branch. */
	if (t->packets.offset - t->last_psb >= t->psb_period && b->source % 3)
		sync_point(t, b->source);

	if (b->kind == CR3) {
		t->cr3 = b->target;
		if (t->pip)
			fl_packets_pip(&t->packets, t->cr3);
	} else if (!t->enabled) {
		if (b->kind != STOP)
			enable_if_traced(t, b->target);
	} else {
		if (b->kind == INTERRUPT || b->kind == STOP)
			fl_packets_ip(&t->packets, ppt_fup, b->source);
		if (b->kind != STOP && traced(t, b->target))
			encode_inside(t, b);
		else
			disable(t, b->target);
	}
}

static void encode(struct tracer *t, const struct branch *b)
{
	if (b->kind == START) {
		t->packets.now = b->tsc;
		sync_point(t, 0);
		enable_if_traced(t, b->target);
	} else if (b->kind == OVERFLOW) {
		fl_packets_overflow(&t->packets, b->tsc);
		t->enabled = traced(t, b->target);
		t->depth = 0;
		if (t->enabled)
			fl_packets_ip(&t->packets, ppt_fup, b->target);
	} else {
		encode_running(t, b);
	}
}

static void add_filter(struct tracer *t, const char *range)
{
	char *end;

	if (t->nr_filters == MAX_FILTERS)
		errx(2, "a CPU has at most %d address filters", MAX_FILTERS);
	t->filters[t->nr_filters].start = strtoull(range, &end, 0);
	if (*end != '-')
		errx(2, "%s: neither an option nor START-END", range);
	t->filters[t->nr_filters++].end = strtoull(end + 1, NULL, 0);
}

static void set_option(struct tracer *t, struct fl_packet_options *p, const char *option)
{
	const struct {
		const char *name;
		unsigned int *value;
	} options[] = {
		{ "compress_returns=", &t->compress_returns },
		{ "user=", &t->user },
		{ "kernel=", &t->kernel },
		{ "pip=", &t->pip },
		{ "psb_period=", &t->psb_period },
		{ "full_ips=", &p->full_ips },
		{ "long_tnt=", &p->long_tnt },
		{ "deferred_tips=", &p->deferred_tips },
		{ "padding=", &p->padding },
		{ "tsc=", &p->tsc },
		{ "mtc=", &p->mtc },
		{ "cyc=", &p->cyc },
		{ "mtc_shift=", &p->mtc_shift },
		{ "tsc_per_ctc=", &p->tsc_per_ctc },
		{ "nominal_ratio=", &p->nominal_ratio },
		{ "core_ratio=", &p->core_ratio },
	};

	for (size_t i = 0; i < sizeof(options) / sizeof(options[0]); i++) {
		size_t length = strlen(options[i].name);

		if (!strncmp(option, options[i].name, length)) {
			*options[i].value = strtoul(option + length, NULL, 0);
			return;
		}
	}
	add_filter(t, option);
}

int main(int argc, char **argv)
{
	struct fl_packet_options options = { 0 };
	struct tracer tracer = { 0 };
	uint64_t last_cut = 0;
	struct branch branch;
	FILE *out;

	for (int i = 2; i < argc; i++)
		set_option(&tracer, &options, argv[i]);
	if (!options.tsc_per_ctc || !options.nominal_ratio)
		errx(2, "usage: encoder TRACE tsc_per_ctc=N nominal_ratio=N [OPTION...]");
	out = fopen(argv[1], "w");
	if (!out)
		err(1, "%s", argv[1]);
	fl_packets_init(&tracer.packets, &options, out);
	while (fread(&branch, sizeof(branch), 1, stdin) == 1) {
		encode(&tracer, &branch);
		if (tracer.packets.offset - last_cut >= CUT_SPACING) {
			last_cut = tracer.packets.offset;
			printf("%" PRIu64 " %" PRIu64 "\n", last_cut, branch.tsc);
		}
	}
	fl_packets_deinit(&tracer.packets);
	if (fclose(out))
		err(1, "%s", argv[1]);
	return 0;
}
