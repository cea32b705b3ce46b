/* SPDX-License-Identifier: GPL-2.0 */
/* The no-op by which a program in the guest turns the QEMU plugin's log on, and then off. */
#ifndef FL_TESTS_PT_MARKER_H
#define FL_TESTS_PT_MARKER_H

#define FL_MARKER_BYTES 0x0f, 0x1f, 0x80, 'F', 'L', 'P', 'T'
#define FL_MARKER_ASM "nopl 0x54504c46(%%rax)"

#endif
