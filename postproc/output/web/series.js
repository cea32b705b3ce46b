// SPDX-License-Identifier: GPL-2.0
// Adds up the report's series over a range of time.
/* global formatDuration, trimZeros, plural */
/* exported nameSeries, eachTally, sumSeries, eachLatency, binStart, latencySpan, sumLatency */
/* exported percentileText */
"use strict";

/*
 * Give each series the `name`, `labels` and `file` of its row, which the data has once for all
 * views. A series without a row stands for all the groups that have none.
 */
function nameSeries(data) {
	for (const view of data.views) {
		for (const [key, list] of Object.entries(view.series)) {
			const { rows, others } = data.breakdowns[key];
			const labels = [view.key ? "all others" : plural(others, "other")];

			for (const series of list)
				Object.assign(series, rows[series.row] ?? { labels });
		}
	}
}

// A series' `tallies` are five numbers for each slot in which something started.
function eachTally(series, visit) {
	const { tallies } = series;

	for (let i = 0; i < tallies.length; i += 5) {
		const [slot, count, time, blocked, max] = tallies.slice(i, i + 5);

		visit(slot, { count, time, blocked, max });
	}
}

function sumSeries(list, range) {
	const sum = { count: 0, time: 0, blocked: 0, max: 0 };

	for (const series of list) {
		eachTally(series, (slot, tally) => {
			if (!range.holds(slot)) return;
			sum.count += tally.count;
			sum.time += tally.time;
			sum.blocked += tally.blocked;
			sum.max = Math.max(sum.max, tally.max);
		});
	}
	return sum;
}

// Each array in a kind's `latency` has a slot, a bin's number, and the counts from that bin on.
function eachLatency(kind, visit) {
	for (const [slot, firstBin, ...counts] of kind.latency)
		counts.forEach((count, i) => count && visit(slot, firstBin + i, count));
}

const binStart = (data, bin) => 2 ** (bin / data.binsPerOctave);

// The bins that charts span, [low, high), and the powers of ten among them as [bin, label].
function latencySpan(data) {
	const octave = data.binsPerOctave;
	const ticks = [];
	let low = Infinity;
	let high = 0;

	for (const kind of data.views[0].series.kind) {
		eachLatency(kind, (slot, bin) => {
			low = Math.min(low, bin);
			high = Math.max(high, bin);
		});
	}
	low = Math.max(Math.floor(Math.min(low, high) / octave - 0.5), 0) * octave;
	high = Math.max(Math.ceil(high / octave + 0.5) * octave, low + 7 * octave);
	for (let ns = 1; ns < binStart(data, high - 1); ns *= 10) {
		if (ns > binStart(data, low))
			ticks.push([Math.log2(ns) * octave, trimZeros(formatDuration(ns))]);
	}
	return { low, high, ticks };
}

// Counts by bin, with holes.
function sumLatency(kinds, range) {
	const counts = [];

	for (const kind of kinds) {
		eachLatency(kind, (slot, bin, count) => {
			if (range.holds(slot)) counts[bin] = (counts[bin] || 0) + count;
		});
	}
	return counts;
}

// The whole recording's figure is the text report's. That of a part comes from coarser bins.
function percentileText(data, kinds, range, percentile) {
	if (range.isAll)
		return formatDuration(
			(kinds.length === 1 ? kinds[0] : range.view)[`p${percentile}`],
		);
	const counts = sumLatency(kinds, range);
	let rank = Math.ceil((counts.reduce((a, b) => a + b, 0) * percentile) / 100);
	const bin = counts.findIndex((count) => count && (rank -= count) <= 0);

	if (bin < 0) return formatDuration(null);
	return `≈${formatDuration(Math.min(binStart(data, bin + 0.5), sumSeries(kinds, range).max))}`;
}
