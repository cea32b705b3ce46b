/* SPDX-License-Identifier: GPL-2.0 */
/* CRC-32C, the dump's checksum. */
#ifndef FL_DUMP_CHECKSUM_H
#define FL_DUMP_CHECKSUM_H

#include "base/types.h"

/* Start with a @crc of 0, and pass the result back in to go on. */
u32 fl_crc32c(u32 crc, const void *bytes, size_t size);
/* The same without the processor's help. */
u32 fl_crc32c_portable(u32 crc, const void *bytes, size_t size);

#endif
