/* SPDX-License-Identifier: GPL-2.0 */
/* ThinLTO renames a static function that another file's code has come to call: NAME.llvm.DIGITS. */
#ifndef FL_PROMOTED_H
#define FL_PROMOTED_H

/* The address of @name under such a name, or 0. It is slow, and may sleep. */
unsigned long fl_find_promoted(const char *name);

#endif
