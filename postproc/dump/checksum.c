// SPDX-License-Identifier: GPL-2.0
/*
 * Not zlib's CRC-32: the recorder checksums every page while the traced job runs, and only this
 * polynomial has an instruction.
 */
#include "dump/checksum.h"

#include <string.h>

#define POLYNOMIAL 0x82f63b78U /* Castagnoli's, reflected */

u32 fl_crc32c_portable(u32 crc, const void *bytes, size_t size)
{
	static u32 table[256];
	const u8 *next = bytes;

	for (u32 byte = table[255] ? 256 : 0; byte < 256; byte++) {
		u32 value = byte;

		for (int bit = 0; bit < 8; bit++)
			value = value >> 1 ^ (value & 1 ? POLYNOMIAL : 0);
		table[byte] = value;
	}
	for (crc = ~crc; size; size--)
		crc = crc >> 8 ^ table[(crc ^ *next++) & 0xff];
	return ~crc;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static u32 crc32c_sse42(u32 crc, const u8 *next, size_t size)
{
	u64 state = (u32)~crc;
	u64 words[4];

	for (; size >= sizeof(words); size -= sizeof(words)) {
#pragma GCC unroll 4
		for (size_t i = 0; i < ARRAY_SIZE(words); i++, next += sizeof(u64)) {
			memcpy(&words[i], next, sizeof(u64));
			state = __builtin_ia32_crc32di(state, words[i]);
		}
	}
	for (; size; size--)
		state = __builtin_ia32_crc32qi(state, *next++);
	return ~state;
}
#endif

u32 fl_crc32c(u32 crc, const void *bytes, size_t size)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2"))
		return crc32c_sse42(crc, bytes, size);
#endif
	return fl_crc32c_portable(crc, bytes, size);
}
