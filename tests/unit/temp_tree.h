/* SPDX-License-Identifier: GPL-2.0 */
/* A temporary directory of files, for tests of code that looks for things by path. */
#ifndef FL_TESTS_TEMP_TREE_H
#define FL_TESTS_TEMP_TREE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/alloc.h"

static inline char *tree_create(void)
{
	char *tree = fl_strdup("/tmp/faultline-test-XXXXXX");

	assert_non_null(mkdtemp(tree));
	return tree;
}

/* Makes the directories in @name too. */
static inline void tree_put(const char *tree, const char *name, const void *bytes, size_t size)
{
	char *path = fl_asprintf("%s/%s", tree, name);
	FILE *file;

	for (char *slash = path + strlen(tree); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, size, file), size);
	fclose(file);
	free(path);
}

static inline int tree_remove_entry(const char *path, const struct stat *info, int type,
				    struct FTW *where)
{
	return remove(path);
}

static inline void tree_destroy(char *tree)
{
	assert_int_equal(nftw(tree, tree_remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
	free(tree);
}

#endif
