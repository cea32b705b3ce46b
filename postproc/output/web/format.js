// SPDX-License-Identifier: GPL-2.0
// Quantities as text, in the forms that the text reports use.
/* exported formatCount, formatDuration, formatSize, formatPercent, trimZeros */
"use strict";

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 9 });

function formatCount(count) {
	return GROUPED.format(count);
}

function formatScaled(value, step, units) {
	let unit = 0;

	for (; unit < units.length - 1 && value >= 999.5; unit++) value /= step;
	const decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;

	return `${value.toFixed(decimals)} ${units[unit]}`;
}

function formatDuration(ns) {
	return ns === null ? "–" : formatScaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

function formatSize(bytes) {
	return formatScaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);
}

function formatPercent(part, whole, decimals = 1) {
	return `${(whole ? (100 * part) / whole : 0).toFixed(decimals)}%`;
}

// "10 ms" for "10.0 ms", where the value is known to be round.
function trimZeros(text) {
	return text.replace(/\.0+ /, " ");
}
