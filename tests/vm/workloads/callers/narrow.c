// SPDX-License-Identifier: GPL-2.0
/* A fault two calls deep in a 32-bit program, which has no C library. */
#define FRAME __attribute__((noinline, used))

static volatile char pages[3 * 4096];

static FRAME void by_store(void)
{
	pages[4096] = 1;
}

static FRAME void chains(void)
{
	by_store();
	pages[4096]++;
}

__asm__(".text; .globl start; .type start, @function; start:\n"
	".cfi_startproc; .cfi_undefined eip\n"
	"call chains; mov $1, %eax; xor %ebx, %ebx; int $0x80\n"
	".cfi_endproc; .size start, . - start");
