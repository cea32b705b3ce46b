// SPDX-License-Identifier: GPL-2.0
// Fault time slot by slot, above a heat map of how long the faults took.
/* global byId, html, swatch, emptyNote, formatCount, formatDuration, plural, Marks, plot */
/* global timeChart, eachTally, eachLatency, binStart, latencySpan, trimZeros, percent */
/* exported showHeatMap */
"use strict";

// Few enough that a cell with one fault in it is easy to see.
const MOST_HEAT_ROWS = 56;

// `parts` are [kind, value].
function kindLines(data, parts, format) {
	return [...parts]
		.sort((a, b) => b[1] - a[1])
		.map(([kind, value]) => [
			swatch(data.kindColors[kind.name]),
			`${kind.name}: ${format(value)}`,
		]);
}

function timePlot(data, kinds) {
	const columns = Array.from({ length: data.slots.count }, () => ({
		time: 0,
		count: 0,
		parts: [],
	}));

	for (const kind of kinds) {
		eachTally(kind, (slot, tally) => {
			columns[slot].time += tally.time;
			columns[slot].count += tally.count;
			columns[slot].parts.push([kind, tally.time]);
		});
	}
	const most = Math.max(1, ...columns.map((column) => column.time));
	const marks = new Marks(columns.length, 100);

	columns.forEach((column, slot) => {
		let y = 0;

		for (const [kind, time] of column.parts) {
			marks.add(slot, y, 1, (100 * time) / most, data.kindColors[kind.name]);
			y += (100 * time) / most;
		}
	});
	return plot({
		marks,
		height: 64,
		ticks: [
			[100, formatDuration(most)],
			[0, "0"],
		],
		caption: `Fault time in each ${trimZeros(formatDuration(data.slots.width))}`,
		describe: (slot) => [
			`${plural(columns[slot].count, "fault")}, ${formatDuration(columns[slot].time)}`,
			...kindLines(data, columns[slot].parts, formatDuration),
		],
	});
}

// A cell takes the colour of its commonest kind.
function latencyPlot(data, kinds, span) {
	const binsPerRow = [2, 4, 8].find((n) => (span.high - span.low) / n <= MOST_HEAT_ROWS) || 8;
	const rows = (span.high - span.low) / binsPerRow;
	const marks = new Marks(data.slots.count, rows);
	const cells = new Map();
	const edge = (row) => formatDuration(binStart(data, span.low + row * binsPerRow));
	let most = 1;

	for (const kind of kinds) {
		eachLatency(kind, (slot, bin, count) => {
			const key = slot * rows + Math.floor((bin - span.low) / binsPerRow);
			const cell = cells.get(key) || { count: 0, parts: new Map() };

			cell.count += count;
			cell.parts.set(kind, (cell.parts.get(kind) || 0) + count);
			cells.set(key, cell);
			most = Math.max(most, cell.count);
		});
	}
	for (const [key, cell] of cells) {
		const [kind] = [...cell.parts].reduce((a, b) => (b[1] > a[1] ? b : a));

		marks.addCell(
			Math.floor(key / rows),
			key % rows,
			data.kindColors[kind.name],
			cell.count,
			most,
		);
	}
	return plot({
		marks,
		height: 240,
		ticks: span.ticks.map(([bin, label]) => [(bin - span.low) / binsPerRow, label]),
		caption: "Faults by duration: a stronger colour is more faults",
		filledRows: (slot) =>
			[...Array(rows).keys()].filter((row) => cells.has(slot * rows + row)),
		describe(slot, row) {
			const cell = cells.get(slot * rows + row);

			return [
				`${plural(cell?.count || 0, "fault")} of ${edge(row)} to ${edge(row + 1)}`,
				...kindLines(data, cell?.parts || [], formatCount),
			];
		},
	});
}

// Each section's stretch of the time axis. Pressing one filters the report by its name.
function showSectionStrip(data, choice) {
	const start = choice.timeOf(0);
	const span = choice.timeOf(data.slots.count) - start;
	const button = (section) => {
		const view = choice.viewOf("section", section.name);

		return html(
			"button",
			{
				title: section.name,
				disabled: view ? undefined : "",
				style: {
					left: percent(section.start_ns - start, span),
					width: percent(section.duration_ns, span),
				},
				click: () => choice.choose(view),
			},
			section.name,
		);
	};
	const { sections } = data;
	const buttons = sections.map(button);

	byId("section-strip").append(...buttons);
	choice.watchView(() =>
		sections.forEach(({ name }, i) =>
			buttons[i].setAttribute(
				"aria-pressed",
				choice.viewOf("section", name) === choice.view,
			),
		),
	);
}

function showHeatMap(data, choice) {
	const names = choice.whole.series.kind.map((kind) => kind.name);
	const hidden = new Set();
	const span = latencySpan(data);
	const chart = timeChart(choice, "Latency over time", window.innerWidth < 700 ? 4 : 12);

	function draw() {
		const drawn = choice.view.series.kind.filter((kind) => !hidden.has(kind.name));

		chart.show([timePlot(data, drawn), latencyPlot(data, drawn, span)]);
	}

	function toggle(name, button) {
		if (!hidden.delete(name)) hidden.add(name);
		button.setAttribute("aria-pressed", !hidden.has(name));
		draw();
	}

	byId("heat-map").append(names.length ? chart.element : emptyNote("No faults."));
	byId("kind-legend").append(
		...names.map((name) =>
			html(
				"button",
				{
					"aria-pressed": true,
					title: "Show or hide this kind in the chart",
					click: (event) => toggle(name, event.currentTarget),
				},
				swatch(data.kindColors[name]),
				name,
			),
		),
	);
	showSectionStrip(data, choice);
	choice.watchView(draw);
}
