// SPDX-License-Identifier: GPL-2.0
#include "record/module.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/context.h"
#include "base/source.h"

#define SIGNING_ADVICE "sign it with a key that the kernel trusts, or turn Secure Boot off"

const char *fl_mount_point(const char *type)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const char *found = NULL;
	struct mntent *entry;

	while (mounts && !found && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, type))
			found = fl_intern(FL_GLOBAL, entry->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return found;
}

/* With symbol versions on, the kernel itself would accept a module built for a near relative. */
static enum fl_status check_release(const char *path, struct fl_error *err)
{
	static const char key[] = "vermagic=";
	struct fl_source module;
	enum fl_status status = fl_source_open(FL_GLOBAL, &module, path, err);
	const char *built_for = NULL;
	struct utsname running;
	const u8 *found;

	if (status)
		return status;
	found = module.size ? memmem(module.data, module.size, key, strlen(key)) : NULL;
	if (found) {
		const char *magic = (const char *)found + strlen(key);

		magic = fl_intern_field(FL_GLOBAL, magic,
					(const char *)module.data + module.size - magic);
		built_for = fl_intern_bytes(FL_GLOBAL, magic, strcspn(magic, " "));
	}
	fl_source_close(&module);
	uname(&running);
	if (!built_for)
		return fl_fail(err, FL_E_CORRUPT,
			       "%s: is not a kernel module; build faultline.ko with `make`", path);
	if (strcmp(built_for, running.release) != 0)
		return fl_fail(
			err, FL_E_UNSUPPORTED,
			"%s: was built for kernel %s, and this is %s; rebuild it with `make`", path,
			built_for, running.release);
	return FL_OK;
}

static enum fl_status load_file(const char *path, struct fl_error *err)
{
	enum fl_status status = check_release(path, err);
	int fd, cause;

	if (status)
		return status;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	cause = fd < 0 || syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	if (fd >= 0)
		close(fd);
	if (!cause || cause == EEXIST)
		return FL_OK;
	if (cause == EPERM || cause == EKEYREJECTED || cause == ENOKEY)
		return fl_fail(
			err, FL_E_SYSTEM,
			"%s: the kernel refuses to load it (%s), as it does under lockdown; %s",
			path, strerror(cause), SIGNING_ADVICE);
	return fl_fail(err, FL_E_SYSTEM,
		       "%s: cannot be loaded (%s); see dmesg, and rebuild it for this kernel with "
		       "`make`",
		       path, strerror(cause));
}

/* In a build tree, the module is beside the program or one level up. */
static const char *find_built_module(void)
{
	char path[PATH_MAX + sizeof("/faultline.ko")];
	ssize_t size = readlink("/proc/self/exe", path, PATH_MAX);

	for (int level = 0; level < 2 && size > 0; level++) {
		char *slash = memrchr(path, '/', size);

		if (!slash)
			break;
		size = slash - path;
		snprintf(slash, sizeof(path) - size, "/faultline.ko");
		if (!access(path, R_OK))
			return fl_intern(FL_GLOBAL, path);
	}
	return NULL;
}

static bool modprobe(const char *option)
{
	char *const argv[] = { "modprobe", "--quiet", (char *)option, "faultline", NULL };
	posix_spawn_file_actions_t quiet;
	int status = -1;
	pid_t pid;

	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (!posix_spawn(&pid, "/sbin/modprobe", &quiet, NULL, argv, environ) ||
	    !posix_spawnp(&pid, "modprobe", &quiet, NULL, argv, environ))
		waitpid(pid, &status, 0);
	posix_spawn_file_actions_destroy(&quiet);
	return !status;
}

static enum fl_status load(struct fl_error *err)
{
	const char *path = getenv("FAULTLINE_MODULE");

	path = path && *path ? path : find_built_module();
	if (path)
		return load_file(path, err);
	if (modprobe("--"))
		return FL_OK;
	if (modprobe("--dry-run"))
		return fl_fail(err, FL_E_SYSTEM,
			       "the kernel refuses to load the faultline module; see dmesg, and "
			       "under lockdown " SIGNING_ADVICE);
	return fl_fail(err, FL_E_SYSTEM,
		       "there is no faultline module for this kernel; install its headers and run "
		       "`make`, or set FAULTLINE_MODULE to faultline.ko");
}

enum fl_status fl_check_root(struct fl_error *err)
{
	return geteuid() ? fl_fail(err, FL_E_SYSTEM, "recording needs root; run it with sudo") :
			   FL_OK;
}

enum fl_status fl_module_open(int *fd, const char **directory, struct fl_error *err)
{
	const char *debugfs = fl_mount_point("debugfs");
	char path[PATH_MAX];

	if (!debugfs)
		return fl_fail(
			err, FL_E_SYSTEM,
			"debugfs is not mounted; run: mount -t debugfs none /sys/kernel/debug");
	snprintf(path, sizeof(path), "%s/faultline", debugfs);
	*directory = fl_intern(FL_GLOBAL, path);
	if (access(path, F_OK) && load(err))
		return FL_E_SYSTEM;

	snprintf(path, sizeof(path), "%s/control", *directory);
	*fd = open(path, O_RDWR | O_CLOEXEC);
	if (*fd >= 0)
		return FL_OK;
	if (errno == EPERM)
		return fl_fail(err, FL_E_SYSTEM,
			       "%s: kernel lockdown forbids using debugfs; boot without lockdown "
			       "(or Secure Boot)",
			       path);
	if (errno == EACCES)
		return fl_fail(err, FL_E_SYSTEM,
			       "%s: needs CAP_SYS_ADMIN; run it as root outside any container",
			       path);
	return fl_fail_errno(err, "cannot open %s", path);
}
