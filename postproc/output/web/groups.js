// SPDX-License-Identifier: GPL-2.0
// The tables of files, programs, waits and execs.
/* global byId, html, pathLabel, stackedBar, legendItems, formatCount, formatDuration */
/* global formatPercent, Marks, SortableTable, eachTally, sumSeries, offsetMap */
/* exported COLUMNS, groupRows, shareCell, showGroups */
"use strict";

const TIME_COLORS = [
	["blocked", "var(--blocked)"],
	["not blocked", "var(--running)"],
];

function shareCell(row, bar) {
	return html(
		"div.share",
		{},
		html("span.number", {}, formatPercent(row.time, row.whole)),
		bar,
	);
}

function durationColumn(title, value) {
	return { title, number: true, width: 78, value, cell: (row) => formatDuration(value(row)) };
}

const COLUMNS = {
	name: {
		text: true,
		value: (row) => row.name,
		cell: (row) => (row.last ? html("span.muted", {}, row.name) : pathLabel(row.name)),
	},
	count: {
		title: "Count",
		number: true,
		width: 88,
		value: (row) => row.count,
		cell: (row) => formatCount(row.count),
	},
	time: { ...durationColumn("Time", (row) => row.time), sorted: true },
	share: {
		title: "Share",
		style: "over-share",
		width: 150,
		value: (row) => row.time,
		cell: (row) =>
			shareCell(
				row,
				stackedBar(
					[
						[row.blocked, TIME_COLORS[0][1]],
						[row.time - row.blocked, TIME_COLORS[1][1]],
					],
					row.whole,
				),
			),
	},
	mean: durationColumn("Mean", (row) => row.time / row.count),
	max: durationColumn("Max", (row) => row.max),
};

function groupRows(list, range) {
	const whole = sumSeries(list, range).time;

	return list
		.map((series) => ({
			...sumSeries([series], range),
			series,
			whole,
			name: series.name ?? `${formatCount(series.others)} others`,
			last: Boolean(series.others),
		}))
		.filter((row) => row.count);
}

function sparkline(series, range) {
	const marks = new Marks(range.to - range.from, 100);
	const times = [];

	eachTally(series, (slot, tally) => range.holds(slot) && times.push([slot, tally.time]));
	const most = Math.max(1, ...times.map(([, time]) => time));

	for (const [slot, time] of times)
		marks.add(slot - range.from, 0, 1, 8 + (92 * time) / most, "var(--running)");
	return marks.draw("sparkline");
}

function showFiles(data, range) {
	const showMap = offsetMap(data, range);
	const hasMap = (series) => series.offsets !== undefined;
	let chosen = data.series.files.find(hasMap);

	function decorate(line, { series }) {
		line.classList.toggle("chosen", series === chosen);
		if (!hasMap(series)) return;
		line.classList.add("choosable");
		line.addEventListener("click", () => {
			chosen = series;
			for (const other of line.parentNode.children)
				other.classList.toggle("chosen", other === line);
			showMap(series);
		});
	}
	const name = (row) =>
		hasMap(row.series)
			? html("button", {}, pathLabel(row.name))
			: COLUMNS.name.cell(row);
	const table = new SortableTable(
		byId("file-table"),
		[
			{ ...COLUMNS.name, title: "File or region", cell: name },
			{ ...COLUMNS.count, title: "Faults" },
			COLUMNS.time,
			COLUMNS.share,
			COLUMNS.max,
		],
		"No faults.",
		decorate,
	);

	showMap(chosen);
	range.watch(() => table.show(groupRows(data.series.files, range)));
}

function showGroups(data, range) {
	const tables = [
		[
			"program-table",
			data.series.programs,
			"No faults.",
			[
				{ ...COLUMNS.name, title: "Program" },
				{ ...COLUMNS.count, title: "Faults" },
				COLUMNS.time,
				COLUMNS.share,
				{ title: "When", cell: (row) => sparkline(row.series, range) },
				COLUMNS.mean,
				COLUMNS.max,
			],
		],
		[
			"wait-table",
			data.series.waits,
			"Nothing blocked.",
			[
				{ ...COLUMNS.name, title: "Reason" },
				{ ...COLUMNS.count, width: 76 },
				{ ...COLUMNS.time, title: "Blocked", width: 84 },
				COLUMNS.share,
				COLUMNS.max,
			],
		],
		[
			"exec-table",
			data.series.execs,
			"No execs.",
			[
				{ ...COLUMNS.name, title: "Path" },
				{ ...COLUMNS.count, width: 76 },
				COLUMNS.time,
				COLUMNS.mean,
				COLUMNS.max,
			],
		],
	];

	showFiles(data, range);
	document.querySelector(".time-legend").append(...legendItems(TIME_COLORS));
	for (const [id, list, whenEmpty, columns] of tables) {
		const table = new SortableTable(byId(id), columns, whenEmpty);

		range.watch(() => table.show(groupRows(list, range)));
	}
}
