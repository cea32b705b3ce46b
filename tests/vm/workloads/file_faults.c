// SPDX-License-Identifier: GPL-2.0
/* Every kind of fault on files, which are made in DIRECTORY, on a disk. */
#include "region.h"

static const char *directory;

static char *path_of(const char *name)
{
	char *path;

	must(asprintf(&path, "%s/%s", directory, name));
	return path;
}

static struct region cached(const char *name, int flags)
{
	char *path = path_of(name);

	return file_region(create_file(path), path, flags);
}

static void provoke_reads(const char *label, int flags, enum access access)
{
	char *path = path_of(label);
	int fd = create_file(path);
	struct region region;
	long before;

	must(fsync(fd));
	errno = posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	if (errno)
		err(1, "posix_fadvise");
	region = file_region(fd, path, flags);
	before = major_faults_so_far();
	provoke(label, "file-io", &region, access);
	if (major_faults_so_far() - before < region.count)
		errx(1, "%s: not every page came from the disk", label);
}

static void cached_pages(void)
{
	struct region region = cached("read", MAP_PRIVATE);

	provoke("file-read", "file", &region, READ);

	region = cached("execute", MAP_PRIVATE);
	must(mprotect(region.start, region.count * region.stride, PROT_READ | PROT_EXEC));
	provoke("file-execute", "file", &region, EXECUTE);

	region = cached("gup", MAP_SHARED);
	for (long i = 0; i < region.count; i++)
		must(madvise(region_page(&region, i), PAGE, MADV_POPULATE_READ));
	expect("file-gup", "file", "gup", &region, 0);

	region = cached("cow", MAP_PRIVATE);
	provoke("file-cow", "file-cow", &region, WRITE);

	region = cached("cow-after-read", MAP_PRIVATE);
	prepare(&region, READ);
	provoke("file-cow-after-read", "file-cow", &region, WRITE);

	region = cached("write", MAP_SHARED);
	provoke("file-write", "file-write", &region, WRITE);

	region = cached("write-after-read", MAP_SHARED);
	prepare(&region, READ);
	provoke("file-write-after-read", "file-write", &region, WRITE);

	region = cached("write-kernel", MAP_SHARED);
	provoke("file-write-kernel", "file-write", &region, KERNEL_WRITE);
}

static void awkward_names(void)
{
	struct region region = cached("two words; a\nline \xff\xfe \"%s\" \033[2J", MAP_PRIVATE);

	provoke("odd-name", "file", &region, READ);

	region = cached("deleted-before", MAP_PRIVATE);
	must(unlink(region.path));
	provoke("deleted-before", "file", &region, READ);

	region = cached("deleted-after", MAP_PRIVATE);
	provoke("deleted-after", "file", &region, READ);
	must(unlink(region.path));
}

/* Files that follow each other at one address, and are likely to get one inode number. */
static void successors(void)
{
	static const char *const names[] = { "predecessor", "successor" };
	char *address = NULL;

	for (long i = 0; i < 2; i++) {
		char *path = path_of(names[i]);
		int fd = create_file(path);
		struct region region = file_region(fd, path, MAP_PRIVATE);

		if (address && region.start != address)
			errx(1, "the address was not reused");
		address = region.start;
		touch(address + MARK + i, READ);
		region.count = 1;
		expect(names[i], "file", "user", &region, MARK + i);
		must(munmap(address, REGION_PAGES * region.stride));
		close(fd);
		must(unlink(path));
	}
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: file_faults DIRECTORY");
	directory = argv[1];
	provoke_reads("file-io", MAP_PRIVATE, READ);
	provoke_reads("file-io-private-write", MAP_PRIVATE, WRITE);
	provoke_reads("file-io-shared-write", MAP_SHARED, WRITE);
	cached_pages();
	awkward_names();
	successors();
	return 0;
}
