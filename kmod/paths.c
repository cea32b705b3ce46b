// SPDX-License-Identifier: GPL-2.0
#include <linux/dcache.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <faultline/records.h>

#include "paths.h"

/* Tasks that can be naming a longer path at one moment; another goes without the name. */
#define LONG_PATHS 8

static char long_paths[LONG_PATHS][FL_PATH_MAX];
static unsigned long long_paths_in_use;

void fl_path_find(struct fl_found_path *found, const struct path *path)
{
	const char *text = d_path(path, found->buffer, sizeof(found->buffer));
	int i = LONG_PATHS;

	if (IS_ERR(text))
		for (i = 0; i < LONG_PATHS && test_and_set_bit_lock(i, &long_paths_in_use); i++)
			;
	if (i < LONG_PATHS)
		text = d_path(path, long_paths[i], FL_PATH_MAX);
	found->borrowed = i;
	found->too_long = IS_ERR(text) && i < LONG_PATHS;
	found->text = IS_ERR(text) ? NULL : text;
}

void fl_path_release(struct fl_found_path *found)
{
	if (found->borrowed < LONG_PATHS)
		clear_bit_unlock(found->borrowed, &long_paths_in_use);
}

/* Trade the reference to @at for one to the next step towards the top. False at the top. */
static bool climb(struct path *at)
{
	struct dentry *child = at->dentry;

	if (child == at->mnt->mnt_root)
		return follow_up(at);
	if (IS_ROOT(child))
		return false;
	at->dentry = dget_parent(child);
	dput(child);
	return true;
}

/* The path of @root, if @path is beneath it. The text is NULL otherwise. */
static void find_ancestor(struct fl_found_path *found, const struct path *path,
			  const struct path *root)
{
	struct path at = *path;

	*found = (struct fl_found_path){ .borrowed = LONG_PATHS };
	path_get(&at);
	while (!path_equal(&at, root) && climb(&at))
		cond_resched();
	if (path_equal(&at, root))
		fl_path_find(found, &at);
	path_put(&at);
}

void fl_path_find_under(struct fl_found_path *found, const struct path *path,
			const struct path *root)
{
	struct fl_found_path prefix;

	fl_path_find(found, path);
	find_ancestor(&prefix, path, root);
	if (found->text && prefix.text) {
		size_t size = strlen(prefix.text);

		if (!strncmp(found->text, prefix.text, size) && found->text[size] == '/')
			found->text += size;
	}
	fl_path_release(&prefix);
}
