// SPDX-License-Identifier: GPL-2.0
#include "record/pt_pmu.h"

#include <stdio.h>

#include "base/alloc.h"

/* 2^3 crystal ticks between MTCs, about 300 ns, and 2^(11+3) bytes between sync points. */
#define MTC_PERIOD 3
#define PSB_PERIOD 3
/* 2^(5-1) cycles between CYCs: time to a few nanoseconds, with far fewer packets than 0 gives. */
#define CYC_THRESHOLD 5

/* An attribute's text; "" if the kernel has no such attribute. */
struct attribute {
	char text[64];
};

static struct attribute read_attribute(const char *directory, const char *kind, const char *name)
{
	char *path = fl_asprintf("%s/%s%s", directory, kind, name);
	FILE *file = fopen(path, "re");
	struct attribute attribute = {};

	if (file) {
		if (!fgets(attribute.text, sizeof(attribute.text), file))
			attribute.text[0] = '\0';
		fclose(file);
	}
	free(path);
	return attribute;
}

static u64 capability(const char *directory, const char *name)
{
	return strtoull(read_attribute(directory, "caps/", name).text, NULL, 16);
}

/* A term's bits in the event's config, from "config:9" or "config:14-17"; 0 if it has none. */
static u64 term_mask(const char *directory, const char *name)
{
	struct attribute format = read_attribute(directory, "format/", name);
	const char *prefix = "config:";
	unsigned long low, high;
	char *next;

	if (strncmp(format.text, prefix, strlen(prefix)) != 0)
		return 0;
	low = strtoul(format.text + strlen(prefix), &next, 10);
	high = *next == '-' ? strtoul(next + 1, NULL, 10) : low;
	return low <= high && high < 64 ? UINT64_MAX >> (63 - high + low) << low : 0;
}

/* @allowed has a bit for each value. Takes the largest up to @wanted, or else the smallest. */
static u64 nearest_setting(u64 mask, u64 allowed, unsigned int wanted)
{
	u64 up_to = allowed & (BIT(wanted + 1) - 1), value;

	if (!mask || !allowed)
		return 0;
	value = up_to ? 63 - __builtin_clzll(up_to) : __builtin_ctzll(allowed);
	return value << __builtin_ctzll(mask) & mask;
}

static u64 choose_config(const char *directory, const struct fl_perf_pt_info *info)
{
	u64 config = info->tsc_mask, mtc_periods = capability(directory, "mtc_periods");
	u64 pass_through = term_mask(directory, "pt"), branch = term_mask(directory, "branch");

	if (pass_through && branch)
		config |= pass_through | branch;
	if (capability(directory, "mtc") && mtc_periods && info->tsc_ctc_denominator)
		config |= info->mtc_mask |
			  nearest_setting(info->mtc_period_mask, mtc_periods, MTC_PERIOD);
	if (capability(directory, "psb_cyc"))
		config |= info->cyc_mask |
			  nearest_setting(term_mask(directory, "cyc_thresh"),
					  capability(directory, "cycle_thresholds"),
					  CYC_THRESHOLD) |
			  nearest_setting(term_mask(directory, "psb_period"),
					  capability(directory, "psb_periods"), PSB_PERIOD);
	return config;
}

enum fl_status fl_pt_pmu_read(const char *directory, struct fl_pt_pmu *pmu, struct fl_error *err)
{
	struct attribute ratio = read_attribute(directory, "", "tsc_art_ratio");
	struct fl_perf_pt_info *info = &pmu->info;
	char *next;

	*info = (struct fl_perf_pt_info){
		.type = FL_PERF_AUXTRACE_INTEL_PT,
		.pmu_type = strtoull(read_attribute(directory, "", "type").text, NULL, 10),
		.tsc_mask = term_mask(directory, "tsc"),
		.noretcomp_mask = term_mask(directory, "noretcomp"),
		.mtc_mask = term_mask(directory, "mtc"),
		.mtc_period_mask = term_mask(directory, "mtc_period"),
		.cyc_mask = term_mask(directory, "cyc"),
		.max_nonturbo_ratio = strtoull(
			read_attribute(directory, "", "max_nonturbo_ratio").text, NULL, 10),
	};
	if (!info->pmu_type)
		return fl_fail(err, FL_E_UNSUPPORTED, "this machine has no Intel PT");
	if (!info->tsc_mask)
		return fl_fail(err, FL_E_UNSUPPORTED, "%s: offers no timestamps", directory);
	info->tsc_ctc_numerator = strtoull(ratio.text, &next, 10);
	if (*next == ':' && info->tsc_ctc_numerator)
		info->tsc_ctc_denominator = strtoull(next + 1, NULL, 10);
	pmu->config = choose_config(directory, info);
	return FL_OK;
}
