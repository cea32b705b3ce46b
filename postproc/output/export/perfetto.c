// SPDX-License-Identifier: GPL-2.0
/* Perfetto's protobuf trace: TrackEvent slices on a track for each thread. */
#include "output/story/timeline.h"

#include "base/text.h"
#include "output/export/protobuf.h"

/* Field numbers and values, from protos/perfetto/trace/. */
enum { TRACE_PACKET = 1 };
enum {
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,
};
enum { SEQUENCE_STATE_CLEARED = 1, SEQUENCE_NEEDS_STATE = 2 };
enum { TRACK_UUID = 1, TRACK_PROCESS = 3, TRACK_THREAD = 4 };
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum {
	EVENT_CATEGORY_IID = 3,
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_IID = 10,
	EVENT_TRACK_UUID = 11,
	EVENT_FLOW_ID = 47,
	EVENT_TERMINATING_FLOW_ID = 48,
};
enum event_type { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3 };
enum {
	ANNOTATION_NAME_IID = 1,
	ANNOTATION_BOOL = 2,
	ANNOTATION_UINT = 3,
	ANNOTATION_INT = 4,
	ANNOTATION_STRING = 6,
	ANNOTATION_POINTER = 7,
	ANNOTATION_STRING_IID = 17,
};
enum table { CATEGORIES = 1, NAMES = 2, ANNOTATION_NAMES = 3, ANNOTATION_STRINGS = 29 };
enum { INTERNED_IID = 1, INTERNED_TEXT = 2 };

#define OUR_SEQUENCE 1

struct writer {
	struct fl_timeline_visitor visitor;
	const struct fl_timeline *timeline;
	FILE *out;
	struct fl_map iids; /* by table and the string's address */
	struct fl_arena storage;
	u64 last_iid[ANNOTATION_STRINGS + 1];
	/* Messages under construction, outermost first. */
	struct fl_buf framed, packet, interned, message, inner, entry, text;
};

/* A string is defined in the first packet that uses it. */
static u64 intern(struct writer *writer, enum table table, const char *text)
{
	u64 *iid = fl_map_get(&writer->iids, table, (uintptr_t)text);

	if (iid)
		return *iid;
	iid = fl_arena_alloc(&writer->storage, sizeof(*iid));
	*iid = ++writer->last_iid[table];
	fl_map_put(&writer->iids, table, (uintptr_t)text, iid);
	fl_proto_varint(&writer->entry, INTERNED_IID, *iid);
	fl_text_utf8(&writer->text, text, strlen(text));
	fl_proto_move(&writer->entry, INTERNED_TEXT, &writer->text);
	fl_proto_move(&writer->interned, table, &writer->entry);
	return *iid;
}

/* Send writer->message as @field of a packet. */
static void send(struct writer *writer, u64 time_ns, u32 field, u32 flags)
{
	struct fl_buf *packet = &writer->packet;

	fl_proto_varint(packet, PACKET_TIMESTAMP, time_ns);
	fl_proto_varint(packet, PACKET_SEQUENCE_ID, OUR_SEQUENCE);
	if (flags)
		fl_proto_varint(packet, PACKET_SEQUENCE_FLAGS, flags);
	if (writer->interned.size)
		fl_proto_move(packet, PACKET_INTERNED_DATA, &writer->interned);
	if (field)
		fl_proto_move(packet, field, &writer->message);
	fl_proto_move(&writer->framed, TRACE_PACKET, packet);
	fwrite(writer->framed.data, 1, writer->framed.size, writer->out);
	writer->framed.size = 0;
}

/* View ids are unique and above 0, so these are too. */
static u64 thread_uuid(const struct fl_timeline_thread *thread)
{
	return 2 * (u64)thread->view_tid;
}

static u64 process_uuid(const struct fl_timeline_thread *thread)
{
	return 2 * (u64)thread->view_pid + 1;
}

static void describe_track(struct writer *writer, const struct fl_timeline_thread *thread,
			   bool process)
{
	fl_proto_varint(&writer->inner, process ? PROCESS_PID : THREAD_PID, thread->view_pid);
	if (!process)
		fl_proto_varint(&writer->inner, THREAD_TID, thread->view_tid);
	fl_add_view_name(&writer->text, thread, process);
	fl_proto_move(&writer->inner, process ? PROCESS_NAME : THREAD_NAME, &writer->text);
	fl_proto_varint(&writer->message, TRACK_UUID,
			process ? process_uuid(thread) : thread_uuid(thread));
	fl_proto_move(&writer->message, process ? TRACK_PROCESS : TRACK_THREAD, &writer->inner);
	send(writer, 0, PACKET_TRACK_DESCRIPTOR, 0);
}

static void start_event(struct writer *writer, const struct fl_timeline_thread *thread,
			enum event_type type, const char *category, const char *name)
{
	fl_proto_varint(&writer->message, EVENT_TYPE, type);
	fl_proto_varint(&writer->message, EVENT_TRACK_UUID, thread_uuid(thread));
	if (type == TYPE_END)
		return;
	fl_proto_varint(&writer->message, EVENT_CATEGORY_IID, intern(writer, CATEGORIES, category));
	fl_proto_varint(&writer->message, EVENT_NAME_IID, intern(writer, NAMES, name));
}

static void send_event(struct writer *writer, u64 time_ns)
{
	send(writer, time_ns, PACKET_TRACK_EVENT, SEQUENCE_NEEDS_STATE);
}

static void annotate(struct writer *writer, const struct fl_argument *argument)
{
	static const u32 fields[] = {
		[FL_ARG_NAME] = ANNOTATION_STRING_IID, [FL_ARG_TEXT] = ANNOTATION_STRING,
		[FL_ARG_NUMBER] = ANNOTATION_UINT,     [FL_ARG_SIGNED] = ANNOTATION_INT,
		[FL_ARG_ADDRESS] = ANNOTATION_POINTER, [FL_ARG_TRUE] = ANNOTATION_BOOL,
	};
	u32 field = fields[argument->type];

	fl_proto_varint(&writer->inner, ANNOTATION_NAME_IID,
			intern(writer, ANNOTATION_NAMES, argument->key));
	if (argument->type == FL_ARG_TEXT) {
		fl_text_utf8(&writer->text, argument->text, strlen(argument->text));
		fl_proto_move(&writer->inner, field, &writer->text);
	} else if (argument->type == FL_ARG_NAME) {
		fl_proto_varint(&writer->inner, field,
				intern(writer, ANNOTATION_STRINGS, argument->text));
	} else {
		fl_proto_varint(&writer->inner, field, argument->number);
	}
	fl_proto_move(&writer->message, EVENT_ANNOTATION, &writer->inner);
}

static void write_begin(struct fl_timeline_visitor *visitor,
			const struct fl_timeline_thread *thread, const struct fl_row *row)
{
	struct writer *writer = container_of(visitor, struct writer, visitor);
	struct fl_row_arguments arguments = fl_arguments_of(writer->timeline, row);

	start_event(writer, thread, fl_row_is_moment(row) ? TYPE_INSTANT : TYPE_BEGIN,
		    row->category, row->name);
	while (fl_next_argument(&arguments))
		annotate(writer, &arguments.current);
	if (row->type == FL_ROW_WAKE)
		fl_proto_fixed64(&writer->message, EVENT_FLOW_ID, row->wake);
	send_event(writer, row->start_ns);
}

static void write_end(struct fl_timeline_visitor *visitor, const struct fl_timeline_thread *thread,
		      const struct fl_row *row)
{
	struct writer *writer = container_of(visitor, struct writer, visitor);

	/* A flow runs forwards in time, so it cannot end on the wait, which began before it. */
	if (row->wake) {
		start_event(writer, thread, TYPE_INSTANT, "wake", "woken");
		fl_proto_fixed64(&writer->message, EVENT_TERMINATING_FLOW_ID, row->wake);
		send_event(writer, row->end_ns);
	}
	start_event(writer, thread, TYPE_END, NULL, NULL);
	send_event(writer, row->end_ns);
}

enum fl_status fl_write_perfetto(FILE *out, struct fl_timeline *timeline, struct fl_error *err)
{
	struct writer writer = { .visitor = { write_begin, write_end },
				 .timeline = timeline,
				 .out = out };
	enum fl_status status;
	struct fl_buf *buffers[] = { &writer.framed,  &writer.packet, &writer.interned,
				     &writer.message, &writer.inner,  &writer.entry,
				     &writer.text };

	send(&writer, 0, 0, SEQUENCE_STATE_CLEARED);
	fl_vec_for_each(thread, &timeline->threads.in_order) {
		if ((*thread)->leader == *thread)
			describe_track(&writer, *thread, true);
	}
	fl_vec_for_each(thread, &timeline->threads.in_order)
		describe_track(&writer, *thread, false);
	status = fl_walk_timeline(timeline, &writer.visitor, err);

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		fl_buf_deinit(buffers[i]);
	fl_map_deinit(&writer.iids);
	fl_arena_deinit(&writer.storage);
	return status;
}
