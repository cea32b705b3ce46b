/* SPDX-License-Identifier: GPL-2.0 */
/* Spells out a small perf.data byte by byte, and reads it back as a line of text. */
#ifndef FL_TESTS_PT_SCRIPT_H
#define FL_TESTS_PT_SCRIPT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/open.h"
#include "perfdata/writer.h"

#define KERNEL 0xffffffff81000000ULL
#define PMU_TYPE 8

struct script {
	struct fl_buf trace;
	struct fl_buf sideband;
	u64 config;
	enum fl_perf_switch_source switch_source;
	const char *filter;
	const char *cpuid; /* in place of this machine's */
	struct fl_read_options options;
	char *images[2];
	struct fl_demand demand;
	struct fl_buf text;
	const char *last_source; /* the function that the last branch left */
	u64 decoded_bytes;
	u64 lost_data_gaps;
	struct fl_context context;
	struct fl_buf warnings;
};

#define BYTES(...) (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ })
#define PACKET(script, ...) fl_buf_add(&(script)->trace, BYTES(__VA_ARGS__))

enum { PGD = 0x01, TIP = 0x0d, PGE = 0x11, FUP = 0x1d, WHOLE_IP = 0xc0 };

static inline void ip_packet(struct script *script, u8 opcode, u64 ip)
{
	PACKET(script, opcode | (ip ? WHOLE_IP : 0));
	fl_buf_add(&script->trace, &ip, ip ? sizeof(ip) : 0);
}

static inline void tsc_packet(struct script *script, u64 tsc)
{
	PACKET(script, 0x19);
	fl_buf_add(&script->trace, &tsc, 7);
}

/* "TTN" is taken, taken, not taken. */
static inline void tnt_packet(struct script *script, const char *bits)
{
	u8 payload = 1;

	for (; *bits; bits++)
		payload = payload << 1 | (*bits == 'T');
	PACKET(script, payload << 1);
}

/* In 64-bit mode. Tracing is on at @ip, unless that is 0. */
static inline void sync_point(struct script *script, u64 tsc, u64 ip)
{
	for (int i = 0; i < 8; i++)
		PACKET(script, 0x02, 0x82);
	tsc_packet(script, tsc);
	PACKET(script, 0x99, 0x01);
	if (ip)
		ip_packet(script, FUP, ip);
	PACKET(script, 0x02, 0x23);
}

/* One of the kernel's, made by @tid on CPU 0. The clock counts one nanosecond a tick. */
static inline void record(struct script *script, struct perf_event_header header, s32 tid, u64 tsc,
			  const void *body, size_t size)
{
	const u64 trailer[] = { (u64)tid << 32 | tid, tsc, 0, 0 };

	header.size = sizeof(header) + size + sizeof(trailer);
	fl_buf_add(&script->sideband, &header, sizeof(header));
	fl_buf_add(&script->sideband, body, size);
	fl_buf_add(&script->sideband, trailer, sizeof(trailer));
}

static inline void switch_tasks(struct script *script, s32 from, s32 to, u64 out, u64 in)
{
	struct perf_event_header header = { PERF_RECORD_SWITCH_CPU_WIDE };

	record(script, header, to, in, (s32[]){ from, from }, 8);
	header.misc = PERF_RECORD_MISC_SWITCH_OUT;
	record(script, header, from, out, (s32[]){ to, to }, 8);
}

/* The caller frees the name. The file lasts as long as the test program. */
static inline char *file_of(const void *bytes, size_t size)
{
	int fd = memfd_create("test", 0);

	assert_int_equal(write(fd, bytes, size), size);
	return fl_asprintf("/proc/self/fd/%d", fd);
}

static inline void code_at(struct script *script, u64 address, const u8 *bytes, size_t size)
{
	char *path = file_of(bytes, size);

	script->images[script->options.image_count++] = fl_asprintf("%s@%llx", path, address);
	script->options.images = (const char *const *)script->images;
	free(path);
}

static inline void add_filter(struct fl_buf *file, const char *filter)
{
	struct fl_perf_pt_info *info = (void *)(file->data + file->size - sizeof(*info));
	struct perf_event_header *header = (struct perf_event_header *)info - 1;
	char padded[64] = {};

	info->filter_size = snprintf(padded, sizeof(padded), "%s", filter);
	header->size += sizeof(padded);
	fl_buf_add(file, padded, sizeof(padded));
}

static inline void add_cpuid(struct fl_buf *file, const char *cpuid)
{
	struct {
		struct perf_event_header header;
		u64 feature;
		u32 size;
		char text[28];
	} record = { { FL_PERF_FEATURE, 0, sizeof(record) },
		     FL_PERF_FEATURE_CPUID,
		     sizeof(record.text) };

	snprintf(record.text, sizeof(record.text), "%s", cpuid);
	fl_buf_add(file, &record, sizeof(record));
}

static inline struct fl_buf perf_data_of(const struct script *script)
{
	const struct perf_event_attr attr = { .type = PMU_TYPE,
					      .size = PERF_ATTR_SIZE_VER7,
					      .config = script->config,
					      .sample_type = FL_PT_SAMPLE_TYPE,
					      .sample_id_all = 1 };
	const struct fl_perf_pt_info info = { .type = FL_PERF_AUXTRACE_INTEL_PT,
					      .pmu_type = PMU_TYPE,
					      .time_mult = 1,
					      .switch_source = script->switch_source,
					      .tsc_ctc_numerator = 100,
					      .tsc_ctc_denominator = 1,
					      .max_nonturbo_ratio = 20 };
	struct fl_buf file = {};
	size_t padding;

	fl_pt_add_preamble(&file, &attr, &info);
	if (script->filter)
		add_filter(&file, script->filter);
	if (script->cpuid)
		add_cpuid(&file, script->cpuid);
	fl_buf_add(&file, script->sideband.data, script->sideband.size);
	padding = fl_pt_add_trace_header(&file, 0, 0, 0, script->trace.size);
	fl_buf_add(&file, script->trace.data, script->trace.size);
	fl_buf_add(&file, "\0\0\0\0\0\0", padding);
	return file;
}

/* Addresses are cut to their low 16 bits. The thread and the time are given when they change. */
static inline void describe(struct fl_buf *text, const struct fl_event *event, s32 *tid, u64 *ns)
{
	static const char *const kinds[] = { "",       "call",	"ret",	"jmp",	 "int",	 "syscall",
					     "sysret", "hwint", "iret", "async", "abort" };
	const struct fl_branch_event *branch = &event->branch;

	if (event->task->tid != *tid)
		fl_buf_printf(text, " [%d]", *tid = event->task->tid);
	if (event->time_ns != *ns)
		fl_buf_printf(text, " @%llu", *ns = event->time_ns);
	if (event->type == FL_EVENT_GAP)
		fl_buf_printf(text, " (%s)", event->gap.message ?: "skip");
	else
		fl_buf_printf(text, " %s%s%s%s:%x>%x", branch->flags & FL_IN_TX ? "tx-" : "",
			      branch->flags & FL_TRACE_START ? "start" : "",
			      branch->flags & FL_TRACE_END ? "end-" : "", kinds[branch->kind],
			      (u16)branch->from.address, (u16)branch->to.address);
}

static inline const char *decode(struct script *script)
{
	struct fl_buf file = perf_data_of(script);
	const struct fl_source source = {
		.context = &script->context, .name = "test", .data = file.data, .size = file.size
	};
	const struct fl_event *event;
	struct fl_reader *reader;
	struct fl_error err;
	s32 tid = FL_NO_ID;
	u64 ns = 0;

	script->text.size = 0;
	script->demand.types = BIT(FL_EVENT_BRANCH) | BIT(FL_EVENT_GAP);
	script->demand.exhaustive = true;
	assert_int_equal(fl_reader_create(&source, &script->options, &reader, &err), FL_OK);
	assert_int_equal(reader->ops->start(reader, &script->demand, &err), FL_OK);
	while (!reader->ops->next(reader, &event, &err)) {
		describe(&script->text, event, &tid, &ns);
		if (event->type == FL_EVENT_BRANCH)
			script->last_source = event->branch.from.function->name;
	}
	for (size_t i = 0; i < reader->recording.counter_count; i++) {
		if (!strcmp(reader->recording.counters[i].name, "decoded_bytes"))
			script->decoded_bytes = reader->recording.counters[i].value;
		if (!strcmp(reader->recording.counters[i].name, "lost_data_gaps"))
			script->lost_data_gaps = reader->recording.counters[i].value;
	}
	reader->ops->destroy(reader);
	fl_buf_deinit(&file);
	return fl_buf_string(&script->text) + !!script->text.size;
}

static inline void keep_warning(struct fl_context *context, enum fl_severity severity,
				const char *text)
{
	fl_buf_add_string(&container_of(context, struct script, context)->warnings, text);
}

static inline int script_setup(void **state)
{
	struct script *script = fl_calloc(1, sizeof(*script));

	script->context.report = keep_warning;
	*state = script;
	return 0;
}

static inline int script_teardown(void **state)
{
	struct script *script = *state;

	fl_buf_deinit(&script->trace);
	fl_buf_deinit(&script->sideband);
	fl_buf_deinit(&script->text);
	fl_buf_deinit(&script->warnings);
	fl_context_deinit(&script->context);
	free(script->images[0]);
	free(script->images[1]);
	free((void *)script->options.kallsyms);
	free(script);
	return 0;
}

#define SCRIPTED(name) cmocka_unit_test_setup_teardown(name, script_setup, script_teardown)

#endif
