// SPDX-License-Identifier: GPL-2.0
// Adds up the report's series over a range of time.
/* global formatDuration, trimZeros */
/* exported eachTally, sumSeries, eachLatency, binStart, latencySpan, sumLatency, percentileText */
"use strict";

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

// A kind's `latency` has an array a slot: the first bin's number, and then the counts from it on.
function eachLatency(kind, visit) {
	kind.latency.forEach((bins, slot) => {
		for (let i = 1; i < bins.length; i++) {
			if (bins[i]) visit(slot, bins[0] + i - 1, bins[i]);
		}
	});
}

const binStart = (data, bin) => 2 ** (bin / data.binsPerOctave);

// The bins that charts span, [low, high), and the powers of ten among them as [bin, label].
function latencySpan(data) {
	const octave = data.binsPerOctave;
	const ticks = [];
	let low = Infinity;
	let high = 0;

	for (const kind of data.series.kinds) {
		eachLatency(kind, (slot, bin) => {
			low = Math.min(low, bin);
			high = Math.max(high, bin);
		});
	}
	low = Math.max(Math.floor(Math.min(low, high) / octave - 0.5), 0) * octave;
	high = Math.max(Math.ceil(high / octave + 0.5) * octave, low + 7 * octave);
	for (let ns = 1; ns < binStart(data, high - 1); ns *= 10) {
		if (ns > binStart(data, low))
			ticks.push([
				Math.log2(ns) * octave,
				trimZeros(formatDuration(ns)),
			]);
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
		return formatDuration((kinds.length === 1 ? kinds[0] : data)[`p${percentile}`]);
	const counts = sumLatency(kinds, range);
	let rank = Math.ceil((counts.reduce((a, b) => a + b, 0) * percentile) / 100);
	const bin = counts.findIndex((count) => count && (rank -= count) <= 0);

	if (bin < 0) return formatDuration(null);
	return `≈${formatDuration(Math.min(binStart(data, bin + 0.5), sumSeries(kinds, range).max))}`;
}
