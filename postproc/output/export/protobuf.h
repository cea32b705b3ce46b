/* SPDX-License-Identifier: GPL-2.0 */
/* The protobuf wire format. A nested message is built in a buffer of its own, and added as bytes.
 */
#ifndef FL_OUTPUT_EXPORT_PROTOBUF_H
#define FL_OUTPUT_EXPORT_PROTOBUF_H

#include "base/buf.h"

enum fl_wire_type { FL_WIRE_VARINT, FL_WIRE_FIXED64, FL_WIRE_BYTES };

static inline void fl_proto_key(struct fl_buf *out, u32 field, enum fl_wire_type type)
{
	fl_buf_add_varint(out, field << 3 | type);
}

static inline void fl_proto_varint(struct fl_buf *out, u32 field, u64 value)
{
	fl_proto_key(out, field, FL_WIRE_VARINT);
	fl_buf_add_varint(out, value);
}

static inline void fl_proto_fixed64(struct fl_buf *out, u32 field, u64 value)
{
	fl_proto_key(out, field, FL_WIRE_FIXED64);
	for (int shift = 0; shift < 64; shift += 8)
		fl_buf_add_byte(out, value >> shift);
}

/* Add what @inner holds, and empty it for the next use. */
static inline void fl_proto_move(struct fl_buf *out, u32 field, struct fl_buf *inner)
{
	fl_proto_key(out, field, FL_WIRE_BYTES);
	fl_buf_add_varint(out, inner->size);
	fl_buf_add(out, inner->data, inner->size);
	inner->size = 0;
}

#endif
