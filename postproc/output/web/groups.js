// SPDX-License-Identifier: GPL-2.0
// The tables that add up faults, waits and other operations by one key.
/* global byId, html, pathLabel, stackedBar, legendItems, formatCount, formatDuration */
/* global formatPercent, Marks, SortableTable, eachTally, sumSeries */
/* exported WORK_NAMES, COLUMNS, groupRows, shareCell, pressableNames, showGroups */
"use strict";

const ROOT_CGROUP = "/";
const WORK_NAMES = { reclaim_ns: "reclaim", compact_ns: "compaction", readahead_ns: "read-ahead" };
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
	return {
		title,
		number: true,
		width: 82,
		value,
		cell: (row) => formatDuration(value(row)),
	};
}

// A second label says where in the source it is, unless it only repeats the name of a library.
function nameCell({ name, series }) {
	if (!series.name) return html("span.muted", {}, name);
	if (series.labels.length === 1) return pathLabel(name, series.name);
	const [, place] = series.labels;

	return html(
		"span",
		{ title: name },
		name,
		place && !name.startsWith(place) && html("span.muted", {}, ` ${place}`),
	);
}

const COLUMNS = {
	name: {
		text: true,
		value: (row) => row.name,
		cell: nameCell,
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
		width: 130,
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

// A row for each series of `list` that has something in `range`. Shares are of the time in `all`.
function groupRows(list, range, all = list) {
	const whole = sumSeries(all, range).time;

	return list
		.map((series) => ({
			...sumSeries([series], range),
			series,
			whole,
			name: series.labels?.[0] ?? series.name ?? "unknown",
			id: series.row === null ? undefined : (series.name ?? "unknown"),
			last: series.row === null,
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

// Pressing a row's name, or anywhere in it, calls the function that actionOf(row) gives, if any.
function pressableNames(title, actionOf) {
	return {
		...COLUMNS.name,
		title,
		cell: (row) => (actionOf(row) ? html("button", {}, nameCell(row)) : nameCell(row)),
		decorate(line, row) {
			line.classList.toggle("chosen", Boolean(row.chosen));
			if (!actionOf(row)) return;
			line.classList.add("choosable");
			line.addEventListener("click", actionOf(row));
		},
	};
}

function groupTables(data, choice, processTree) {
	const faults = { ...COLUMNS.count, title: "Faults" };
	const { count, time, share, mean, max } = COLUMNS;
	const when = { title: "When", cell: (row) => sparkline(row.series, choice) };
	const named = (title) => ({ ...COLUMNS.name, title });
	const filtering = (title) =>
		pressableNames(title, ({ view }) => view && (() => choice.choose(view)));
	const meaning = {
		title: "Meaning",
		cell: ({ name }) =>
			html(
				"span.muted",
				{ title: data.whyMeanings[name] },
				data.whyMeanings[name],
			),
	};
	const work = { ...named("Work"), cell: (row) => WORK_NAMES[row.name] ?? row.name };
	const finding = pressableNames(
		"Path",
		({ series }) => series.name && (() => processTree.search(series.name)),
	);

	// `optional` tables are left out where the recording has no name to put in them.
	return [
		{
			key: "caller",
			columns: [filtering("Caller"), faults, time, share, when, mean, max],
			optional: true,
		},
		{
			key: "why",
			columns: [
				{ ...filtering("Why"), width: 110 },
				faults,
				time,
				share,
				meaning,
			],
			optional: true,
		},
		{
			key: "dropped_by",
			columns: [filtering("Dropped by"), faults, time, share],
			optional: true,
			shareOf: "kind",
		},
		{
			key: "work",
			columns: [work, faults, time, share, max],
			optional: true,
			shareOf: "kind",
		},
		{
			key: "section",
			columns: [filtering("Section"), faults, time, share],
			unnamed: "before the first mark",
			optional: true,
		},
		{
			key: "cgroup",
			columns: [filtering("Cgroup"), faults, time, share],
			optional: true,
		},
		{ key: "exe", columns: [named("Program"), faults, time, share, when, mean, max] },
		{
			key: "reason",
			columns: [named("Reason"), count, time, share, max],
			whenEmpty: "Nothing blocked.",
		},
		{ key: "path", columns: [finding, count, time, mean, max], whenEmpty: "No execs." },
		{
			key: "op",
			columns: [named("Operation"), count, time, share, when, mean, max],
			optional: true,
			whenEmpty: "None.",
		},
	];
}

function showGroupTable(data, choice, { key, columns, optional, shareOf, whenEmpty, unnamed }) {
	const container = byId(`${key.replace("_", "-")}-table`);
	const marked = (column) =>
		data.breakdowns[key].estimated && column.value && !column.text
			? { ...column, title: `≈ ${column.title}` }
			: column;

	if (
		optional &&
		!choice.whole.series[key].some(({ name }) => name && name !== ROOT_CGROUP)
	) {
		container.parentNode.remove();
		return;
	}
	const table = new SortableTable(container, columns.map(marked), whenEmpty ?? "No faults.");

	function complete(row) {
		const view = choice.viewOf(key, row.series.name);
		const name = (row.series.name === null && unnamed) || row.name;

		return { ...row, name, view, chosen: view === choice.view };
	}

	choice.watch(() => {
		// The table that a choice was made in keeps its other rows, to choose from next.
		const { series } = choice.view.key === key ? choice.whole : choice.view;

		table.show(groupRows(series[key], choice, series[shareOf ?? key]).map(complete));
	});
}

function showGroups(data, choice, processTree) {
	for (const legend of document.querySelectorAll(".time-legend"))
		legend.append(...legendItems(TIME_COLORS));
	byId("estimate-note").classList.toggle("hide", !data.breakdowns.caller.estimated);
	for (const table of groupTables(data, choice, processTree))
		showGroupTable(data, choice, table);
}
