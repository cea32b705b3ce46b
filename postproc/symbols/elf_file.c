// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/buf.h"
#include "symbols/debuginfod.h"

#define DEBUG_ROOT "/usr/lib/debug"

int fl_reopen(int place)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", place);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* Looking at a path and then opening it would let its owner swap in a device between the two. */
int fl_open_regular(const char *path)
{
	int place = open(path, O_PATH | O_CLOEXEC), fd = -1;
	struct stat info;

	if (place < 0)
		return -1;
	if (!fstat(place, &info)) {
		errno = S_ISDIR(info.st_mode) ? EISDIR : ENOEXEC;
		fd = S_ISREG(info.st_mode) ? fl_reopen(place) : -1;
	}
	/* A chroot may have no /proc. */
	if (fd < 0 && errno == ENOENT && access("/proc/self", F_OK))
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(place);
	return fd;
}

char *fl_path_under(const char *root, const char *path)
{
	return root ? fl_asprintf("%s/%s", root, path + (path[0] == '/')) : fl_strdup(path);
}

char *fl_build_id_path(const u8 *build_id, size_t size)
{
	struct fl_buf path = {};

	fl_buf_add_string(&path, ".build-id/");
	for (size_t i = 0; i < size; i++)
		fl_buf_printf(&path, i ? "%02x" : "%02x/", build_id[i]);
	return (char *)fl_buf_string(&path);
}

static Elf *only_if_elf(Elf *elf)
{
	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *fl_elf_begin(int fd, Elf_Cmd how)
{
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = only_if_elf(elf_begin(fd, how, NULL));
	/* This reads the file only if it could not be mapped. */
	if (elf && how == ELF_C_READ_MMAP && elf_cntl(elf, ELF_C_FDREAD)) {
		elf_end(elf);
		return NULL;
	}
	return elf;
}

Elf *fl_elf_from_memory(char *bytes, size_t size)
{
	elf_version(EV_CURRENT);
	return only_if_elf(elf_memory(bytes, size));
}

u8 fl_elf_build_id(Elf *elf, u8 build_id[FL_MAX_BUILD_ID])
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	if (size <= 0 || size > FL_MAX_BUILD_ID)
		return 0;
	memcpy(build_id, bytes, size);
	return size;
}

Elf_Scn *fl_elf_next_section(Elf *elf, Elf_Scn *previous, GElf_Shdr *header)
{
	Elf_Scn *section = elf_nextscn(elf, previous);

	return section && gelf_getshdr(section, header) ? section : NULL;
}

const char *fl_elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Data *fl_elf_section_data(Elf *elf, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = fl_elf_next_section(elf, section, header));) {
		Elf_Data *data;

		if (strcmp(fl_elf_section_name(elf, header), name) != 0)
			continue;
		data = elf_rawdata(section, NULL);
		return data && data->d_buf ? data : NULL;
	}
	return NULL;
}

/* What a debug file must match: the build id if there is one, or else the link's checksum. */
struct debug_identity {
	u8 build_id[FL_MAX_BUILD_ID];
	u8 build_id_size;
	const char *link;
	GElf_Word crc;
};

static bool is_debug_file_of(Elf *candidate, const struct debug_identity *wanted)
{
	u8 build_id[FL_MAX_BUILD_ID];
	const char *bytes;
	size_t size;

	if (wanted->build_id_size)
		return fl_elf_build_id(candidate, build_id) == wanted->build_id_size &&
		       !memcmp(build_id, wanted->build_id, wanted->build_id_size);
	bytes = elf_rawfile(candidate, &size);
	return bytes && crc32_z(0, (const u8 *)bytes, size) == wanted->crc;
}

/* Frees @path, which may be NULL. */
static Elf *try_debug_file(const struct debug_identity *wanted, char *path)
{
	int fd = path ? fl_open_regular(path) : -1;
	Elf *elf;

	free(path);
	if (fd < 0)
		return NULL;
	elf = fl_elf_begin(fd, ELF_C_READ_MMAP);
	close(fd);
	if (elf && is_debug_file_of(elf, wanted))
		return elf;
	elf_end(elf);
	return NULL;
}

static Elf *find_by_build_id(const struct debug_identity *wanted, const char *root)
{
	char *name = fl_build_id_path(wanted->build_id, wanted->build_id_size);
	Elf *elf = try_debug_file(wanted, fl_asprintf("%s" DEBUG_ROOT "/%s.debug", root, name));

	if (!elf && *root)
		elf = try_debug_file(wanted, fl_asprintf("%s/%s.debug", root, name));
	free(name);
	return elf;
}

static Elf *find_by_link(const struct debug_identity *wanted, const char *root, const char *path)
{
	/* What goes before and after the binary's directory, in the order that gdb tries. */
	static const char *const places[][2] = { { "", "" },
						 { "", ".debug/" },
						 { DEBUG_ROOT, "" } };
	int directory = basename(path) - path;
	Elf *elf = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(places) && !elf; i++) {
		char *name = fl_asprintf("%s%.*s%s%s", places[i][0], directory, path, places[i][1],
					 wanted->link);

		/* A link with the binary's own name means one of the other places. */
		if (strcmp(name, path) != 0)
			elf = try_debug_file(wanted, fl_path_under(*root ? root : NULL, name));
		free(name);
	}
	if (!elf && *root)
		elf = try_debug_file(wanted, fl_path_under(root, wanted->link));
	return elf;
}

static Elf *find_under(const struct debug_identity *wanted, const char *root, const char *path)
{
	Elf *elf = wanted->build_id_size ? find_by_build_id(wanted, root) : NULL;

	return elf || !wanted->link ? elf : find_by_link(wanted, root, path);
}

Elf *fl_elf_find_debug_file(Elf *elf, const char *path, const char *symfs)
{
	struct debug_identity wanted = {};
	Elf *debug;

	wanted.build_id_size = fl_elf_build_id(elf, wanted.build_id);
	wanted.link = dwelf_elf_gnu_debuglink(elf, &wanted.crc);
	debug = symfs ? find_under(&wanted, symfs, path) : NULL;
	return debug ?: find_under(&wanted, "", path);
}

static Elf *fetch(const struct debug_identity *wanted)
{
	return try_debug_file(wanted, fl_debuginfod_fetch(FL_FETCH_DEBUG_FILE, wanted->build_id,
							  wanted->build_id_size));
}

Elf *fl_elf_fetch_debug_file(Elf *elf)
{
	struct debug_identity wanted = {};

	wanted.build_id_size = fl_elf_build_id(elf, wanted.build_id);
	return fetch(&wanted);
}

static Elf *find_shared_under(const struct debug_identity *wanted, const char *root,
			      const char *path)
{
	/* A relative path starts from the debug file's folder, and climbs to this. */
	const char *shared = strstr(path, "/.dwz/");

	return find_by_build_id(wanted, root) ?:
						try_debug_file(wanted,
				       *path != '/' && shared ?
								       fl_asprintf("%s" DEBUG_ROOT "%s", root, shared) :
								       fl_path_under(root, path));
}

Elf *fl_elf_find_shared_dwarf(const char *path, const u8 *build_id, size_t size, const char *symfs,
			      bool may_fetch)
{
	struct debug_identity wanted = { .build_id_size = size };
	Elf *shared;

	if (size > FL_MAX_BUILD_ID)
		return NULL;
	memcpy(wanted.build_id, build_id, size);
	shared = symfs ? find_shared_under(&wanted, symfs, path) : NULL;
	shared = shared ?: find_shared_under(&wanted, "", path);
	return shared || !may_fetch ? shared : fetch(&wanted);
}
