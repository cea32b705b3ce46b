// SPDX-License-Identifier: GPL-2.0
// A row for each kind of fault, with its histogram. All share one axis.
/* global byId, html, svg, swatch, stackedBar, withTooltip, formatDuration, plural, axis, Marks */
/* global SortableTable, COLUMNS, groupRows, shareCell, sumLatency, latencySpan, binStart */
/* global percentileText */
/* exported showKinds */
"use strict";

const BINS_PER_BAR = 2;

function histogram(data, kind, range, span) {
	const bars = new Array((span.high - span.low) / BINS_PER_BAR).fill(0);
	const marks = new Marks(bars.length, 100);
	const edge = (bar) => formatDuration(binStart(data, span.low + bar * BINS_PER_BAR));
	let pointed = 0;

	sumLatency([kind], range).forEach((count, bin) => {
		bars[Math.floor((bin - span.low) / BINS_PER_BAR)] += count;
	});
	const most = Math.max(...bars);

	// The tail is what matters, so no bar is too low to see.
	bars.forEach((count, bar) => {
		if (count)
			marks.add(
				bar,
				0,
				0.86,
				5 + (87 * count) / most,
				data.kindColors[kind.name],
			);
	});
	const chart = marks.draw("histogram");
	const grid = span.ticks.map(([bin]) => `M${(bin - span.low) / BINS_PER_BAR} 0v100`);

	chart.prepend(svg("path", { class: "grid", d: grid.join("") }));
	chart.addEventListener("pointermove", (event) => {
		const box = chart.getBoundingClientRect();

		pointed = Math.floor(((event.clientX - box.left) / box.width) * bars.length);
	});
	return withTooltip(chart, () => [
		`${edge(pointed)} to ${edge(pointed + 1)}`,
		plural(bars[pointed] || 0, "fault"),
	]);
}

function showKinds(data, choice) {
	const span = latencySpan(data);
	const color = (row) => data.kindColors[row.name];
	const percentile = (rank) => ({
		title: `p${rank}`,
		number: true,
		width: 84,
		cell: (row) => percentileText(data, [row.series], choice, rank),
	});
	const table = new SortableTable(
		byId("kind-table"),
		[
			{
				...COLUMNS.name,
				title: "Kind",
				width: 104,
				cell: (row) =>
					html(
						"span",
						{ title: data.kindMeanings[row.name] },
						swatch(color(row)),
						row.name,
					),
			},
			{ ...COLUMNS.count, title: "Faults" },
			COLUMNS.time,
			{
				...COLUMNS.share,
				cell: (row) =>
					shareCell(
						row,
						stackedBar([[row.time, color(row)]], row.whole),
					),
			},
			{
				title: axis(
					span.ticks.map(([bin, label]) => [
						(bin - span.low) / (span.high - span.low),
						label,
					]),
				),
				cell: (row) => histogram(data, row.series, choice, span),
			},
			percentile(50),
			percentile(99),
			COLUMNS.max,
		],
		"No faults.",
	);

	choice.watch(() => table.show(groupRows(choice.view.series.kind, choice)));
}
