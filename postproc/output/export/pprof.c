// SPDX-License-Identifier: GPL-2.0
#include "output/export/pprof.h"

#include <zlib.h>

#include "analysis/profile/frame_names.h"
#include "base/text.h"
#include "output/export/protobuf.h"
#include "output/profile/weight.h"

/* Field numbers, from profile.proto. */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION };
enum { PROFILE_FUNCTION = 5, PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION };
enum { PROFILE_PERIOD_TYPE = 11, PROFILE_PERIOD, PROFILE_COMMENT };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_FILENAME = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

/* zlib's window size, plus what asks it for a gzip header. */
#define GZIP_WINDOW_BITS (15 + 16)
#define CHUNK_SIZE 65536

/* Numbers things from 1 as they are first met. */
struct numbering {
	struct fl_map numbers;
	struct fl_arena storage;
};

struct writer {
	struct fl_context *context;
	FILE *out;
	z_stream zip;
	struct fl_buf pending; /* whole fields of the profile, not yet compressed */
	struct numbering strings;
	struct numbering mappings;
	struct numbering functions; /* each has one location, with the same number */
};

static u64 number_of(struct numbering *numbering, const void *thing, bool *fresh)
{
	u64 *number = fl_map_get(&numbering->numbers, (uintptr_t)thing, 0);

	*fresh = !number;
	if (!number) {
		number = fl_arena_alloc(&numbering->storage, sizeof(*number));
		*number = numbering->numbers.count + 1;
		fl_map_put(&numbering->numbers, (uintptr_t)thing, 0, number);
	}
	return *number;
}

static void numbering_deinit(struct numbering *numbering)
{
	fl_map_deinit(&numbering->numbers);
	fl_arena_deinit(&numbering->storage);
}

static void compress_pending(struct writer *writer, int flush)
{
	u8 chunk[CHUNK_SIZE];

	writer->zip.next_in = writer->pending.data;
	writer->zip.avail_in = writer->pending.size;
	do {
		writer->zip.next_out = chunk;
		writer->zip.avail_out = sizeof(chunk);
		deflate(&writer->zip, flush);
		fwrite(chunk, 1, sizeof(chunk) - writer->zip.avail_out, writer->out);
	} while (!writer->zip.avail_out);
	writer->pending.size = 0;
}

/* Add @message to the profile, and free it. */
static void add_field(struct writer *writer, u32 field, struct fl_buf *message)
{
	fl_proto_move(&writer->pending, field, message);
	fl_buf_deinit(message);
	if (writer->pending.size >= CHUNK_SIZE)
		compress_pending(writer, Z_NO_FLUSH);
}

/* Fields can come in any order, so each string, mapping and function goes out on first use. */
static u64 string_index(struct writer *writer, const char *text)
{
	struct fl_buf visible = {};
	bool fresh;
	u64 index = number_of(&writer->strings, fl_intern(writer->context, text), &fresh);

	if (fresh) {
		/* pprof prints names to the terminal as they are. */
		fl_text_visible(&visible, text, strlen(text));
		add_field(writer, PROFILE_STRING, &visible);
	}
	return index;
}

/* @module is interned, or NULL for frames that have none. */
static u64 mapping_id(struct writer *writer, const char *module)
{
	struct fl_buf mapping = {};
	bool fresh;
	u64 id = number_of(&writer->mappings, module, &fresh);

	if (fresh) {
		fl_proto_varint(&mapping, MAPPING_ID, id);
		fl_proto_varint(&mapping, MAPPING_FILENAME,
				module ? string_index(writer, module) : 0);
		fl_proto_varint(&mapping, MAPPING_HAS_FUNCTIONS, true);
		add_field(writer, PROFILE_MAPPING, &mapping);
	}
	return id;
}

static u64 location_id(struct writer *writer, const struct fl_function *function)
{
	const char *name = function->flags & FL_FUNCTION_UNKNOWN ?
				   fl_frame_label(writer->context, function) :
				   function->name;
	struct fl_buf message = {};
	struct fl_buf line = {};
	bool fresh;
	u64 id = number_of(&writer->functions, function, &fresh);

	if (!fresh)
		return id;
	fl_proto_varint(&message, FUNCTION_ID, id);
	fl_proto_varint(&message, FUNCTION_NAME, string_index(writer, name));
	add_field(writer, PROFILE_FUNCTION, &message);

	fl_proto_varint(&line, LINE_FUNCTION, id);
	fl_proto_varint(&message, LOCATION_ID, id);
	fl_proto_varint(&message, LOCATION_MAPPING,
			mapping_id(writer, fl_module_of(function) ? function->module : NULL));
	fl_proto_move(&message, LOCATION_LINE, &line);
	add_field(writer, PROFILE_LOCATION, &message);
	fl_buf_deinit(&line);
	return id;
}

static void add_value_type(struct writer *writer, u32 field, const char *type, const char *unit)
{
	struct fl_buf message = {};

	fl_proto_varint(&message, VALUE_TYPE, string_index(writer, type));
	fl_proto_varint(&message, VALUE_UNIT, string_index(writer, unit));
	add_field(writer, field, &message);
}

/* The weight comes last, as that is what viewers open. True if a count comes before it. */
static bool add_sample_types(struct writer *writer, const struct fl_profile *profile)
{
	static const char *const weights[] = {
		[FL_OF_WAITS] = "blocked",
		[FL_OF_FAULTS] = "fault_time",
		[FL_OF_CALLS] = "time",
		[FL_OF_CALLERS] = "fault_time",
	};
	const struct fl_unit *unit = &profile->unit;
	enum fl_profile_of of = profile->options.of;
	bool counted = unit->is_time || strcmp(unit->name, "samples");
	char scaled[32];

	if (counted)
		add_value_type(writer, PROFILE_SAMPLE_TYPE, fl_profile_things[of], "count");
	snprintf(scaled, sizeof(scaled), "1e-%u", unit->decimals);
	if (unit->is_time)
		add_value_type(writer, PROFILE_SAMPLE_TYPE, weights[of], "nanoseconds");
	else
		add_value_type(writer, PROFILE_SAMPLE_TYPE, unit->name,
			       unit->decimals ? scaled : "count");
	if (unit->hz) {
		add_value_type(writer, PROFILE_PERIOD_TYPE, "cpu", "nanoseconds");
		fl_proto_varint(&writer->pending, PROFILE_PERIOD, FL_NS_PER_SEC / unit->hz);
	}
	return counted;
}

static void add_sample(struct writer *writer, const struct fl_calltree *tree,
		       const struct fl_node *leaf, bool counted)
{
	struct fl_buf sample = {};
	struct fl_buf packed = {};

	for (const struct fl_node *node = leaf; node->function;
	     node = fl_calltree_node(tree, node->parent))
		fl_buf_add_varint(&packed, location_id(writer, node->function));
	fl_proto_move(&sample, SAMPLE_LOCATIONS, &packed);
	if (counted)
		fl_buf_add_varint(&packed, leaf->count);
	fl_buf_add_varint(&packed, leaf->self);
	fl_proto_move(&sample, SAMPLE_VALUES, &packed);
	add_field(writer, PROFILE_SAMPLE, &sample);
	fl_buf_deinit(&packed);
}

static void add_comment(struct writer *writer, const struct fl_profile *profile)
{
	struct fl_buf text = {};

	fl_add_sampling(&text, profile);
	if (text.size)
		fl_proto_varint(&writer->pending, PROFILE_COMMENT,
				string_index(writer, fl_buf_string(&text)));
	fl_buf_deinit(&text);
}

enum fl_status fl_write_pprof(FILE *out, const struct fl_profile *profile,
			      const struct fl_recording *recording, struct fl_error *err)
{
	struct writer writer = { .context = profile->tree.context, .out = out };
	bool counted;

	if (fl_calltree_node(&profile->tree, FL_ROOT)->total > INT64_MAX)
		return fl_fail(err, FL_E_LIMIT,
			       "the total weight is over 2^63, which pprof cannot hold");
	if (deflateInit2(&writer.zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fl_fail(err, FL_E_SYSTEM, "zlib could not start");

	/* String 0 must be the empty one. */
	add_field(&writer, PROFILE_STRING, &(struct fl_buf){});
	counted = add_sample_types(&writer, profile);
	add_comment(&writer, profile);
	/* Readers take the first mapping for the program that was profiled. */
	mapping_id(&writer, fl_profile_main_program(profile));
	fl_vec_for_each(node, &profile->tree.nodes)
		if (node->count || node->self)
			add_sample(&writer, &profile->tree, node, counted);
	if (recording && recording->start_realtime_ns)
		fl_proto_varint(&writer.pending, PROFILE_TIME, recording->start_realtime_ns);
	if (recording && recording->duration_ns != FL_UNKNOWN)
		fl_proto_varint(&writer.pending, PROFILE_DURATION, recording->duration_ns);
	compress_pending(&writer, Z_FINISH);

	deflateEnd(&writer.zip);
	fl_buf_deinit(&writer.pending);
	numbering_deinit(&writer.strings);
	numbering_deinit(&writer.mappings);
	numbering_deinit(&writer.functions);
	return FL_OK;
}
