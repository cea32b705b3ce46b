/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's short type names and small macros, for the post-processor. */
#ifndef FL_BASE_TYPES_H
#define FL_BASE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <linux/types.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64; /* prints with %llu */
typedef __s32 s32;
typedef __s64 s64;

/* An unsigned quantity that the input does not give. Outputs show it as null. */
#define FL_UNKNOWN (~0ULL)

#define FL_NS_PER_SEC 1000000000ULL

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1U << (n))
#define container_of(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define FL_PRINTF(fmt, args) __attribute__((format(printf, fmt, args)))
#define FL_NOINLINE __attribute__((noinline))
#define FL_ALWAYS_INLINE inline __attribute__((always_inline))

/* Both evaluate their arguments twice. */
#define FL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FL_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort(). */
#define FL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int fl_compare_u64(const void *left, const void *right)
{
	return FL_COMPARE(*(const u64 *)left, *(const u64 *)right);
}

static inline u64 fl_add_saturating(u64 a, u64 b)
{
	return a + b < a ? ~0ULL : a + b;
}

#endif
