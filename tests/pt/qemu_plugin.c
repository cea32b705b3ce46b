// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that logs each instruction a one-CPU guest starts between two markers.
 *
 *	-plugin qemu_plugin.so,log=FILE
 */
#include <err.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "marker.h"

/* QEMU's plugin interface, for which Debian ships no header. pt.mk gives QEMU_VERSION. */
#ifndef QEMU_VERSION
#define QEMU_VERSION 702
#endif

struct qemu_block;
struct qemu_insn;

#define QEMU_READS_NO_REGISTERS 0

#if QEMU_VERSION >= 1101
const int qemu_plugin_version = 7;
#define TRANSLATION_PARAMETERS struct qemu_block *block, void *data
#else
const int qemu_plugin_version = QEMU_VERSION >= 900 ? 2 : 1;
#define TRANSLATION_PARAMETERS uint64_t id, struct qemu_block *block
#endif

/* Before version 7 these two have no @data, and on x86-64 an extra argument does no harm. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(TRANSLATION_PARAMETERS),
					   void *data);
void qemu_plugin_uninstall(uint64_t id, void *done, void *data);

void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, void (*)(unsigned int, void *),
					    int flags, void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);

#if QEMU_VERSION >= 901
size_t qemu_plugin_insn_data(const struct qemu_insn *insn, void *to, size_t size);
#define COPY_CODE(insn, to, size) qemu_plugin_insn_data(insn, to, size)
#else
const void *qemu_plugin_insn_data(const struct qemu_insn *insn);
#define COPY_CODE(insn, to, size) memcpy(to, qemu_plugin_insn_data(insn), size)
#endif

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

/* The log is an array of these: see STEP in instructions.py. */
struct step {
	uint64_t address;
	uint8_t size;
	uint8_t code[15];
};

static uint64_t plugin_id;
static const char *log_path;
static FILE *log_file;

static void on_instruction(unsigned int cpu, void *step)
{
	if (log_file && fwrite(step, sizeof(struct step), 1, log_file) != 1)
		err(1, "%s", log_path);
}

static void on_marker(unsigned int cpu, void *unused)
{
	if (log_file) {
		if (fclose(log_file))
			err(1, "%s", log_path);
		log_file = NULL;
		/* The rest of the job runs several times as fast. */
		qemu_plugin_uninstall(plugin_id, NULL, NULL);
	} else {
		log_file = fopen(log_path, "w");
		if (!log_file)
			err(1, "%s", log_path);
	}
}

static void instrument(struct qemu_insn *insn)
{
	static const uint8_t marker[] = { FL_MARKER_BYTES };
	size_t size = qemu_plugin_insn_size(insn);
	/* QEMU doesn't say when it drops a translation, so this lasts as long as QEMU does. */
	struct step *step = calloc(1, sizeof(*step));

	if (!step)
		err(1, "instruction log");
	step->address = qemu_plugin_insn_vaddr(insn);
	step->size = size < sizeof(step->code) ? size : sizeof(step->code);
	COPY_CODE(insn, step->code, step->size);
	qemu_plugin_register_vcpu_insn_exec_cb(
		insn, memcmp(step->code, marker, sizeof(marker)) ? on_instruction : on_marker,
		QEMU_READS_NO_REGISTERS, step);
}

static void on_translation(TRANSLATION_PARAMETERS)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
		instrument(qemu_plugin_tb_get_insn(block, i));
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	static const char option[] = "log=";

	if (argc != 1 || strncmp(argv[0], option, strlen(option))) {
		warnx("the plugin takes one option, log=FILE");
		return -1;
	}
	plugin_id = id;
	log_path = strdup(argv[0] + strlen(option));
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation, NULL);
	return log_path ? 0 : -1;
}
