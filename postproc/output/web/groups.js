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
		html("span.number", {}, row.mark, formatPercent(row.time, row.whole)),
		bar,
	);
}

function durationColumn(title, value) {
	return {
		title,
		number: true,
		width: 82,
		value,
		cell: (row) => [row.mark, formatDuration(value(row))],
	};
}

// A second label says where in the source it is.
function nameCell({ name, series }) {
	if (!series.name) return html("span.muted", {}, name);
	if (series.labels.length === 1) return pathLabel(name, series.name);
	return html(
		"span",
		{ title: name },
		name,
		html("span.muted", {}, ` ${series.labels[1] ?? ""}`),
	);
}

// A row's `mark` is "≈" where its figures are estimates.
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
		cell: (row) => [row.mark, formatCount(row.count)],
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
function pressableNames(title, actionOf, label = nameCell) {
	return {
		...COLUMNS.name,
		title,
		cell: (row) => (actionOf(row) ? html("button", {}, label(row)) : label(row)),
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
	const filtering = (title, label) =>
		pressableNames(title, ({ view }) => view && (() => choice.choose(view)), label);
	const why = filtering("Why", ({ name }) =>
		html("span", { title: data.whyMeanings[name] }, name),
	);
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
		{ key: "why", columns: [why, faults, time, share], optional: true },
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
			columns: [named("Operation"), count, time, share, max],
			optional: true,
			whenEmpty: "None.",
		},
	];
}

function showGroupTable(data, choice, { key, columns, optional, shareOf, whenEmpty }) {
	const mark = data.breakdowns[key].estimated && "≈";
	const container = byId(`${key.replace("_", "-")}-table`);

	if (
		optional &&
		!choice.whole.series[key].some(({ name }) => name && name !== ROOT_CGROUP)
	) {
		container.parentNode.remove();
		return;
	}
	const table = new SortableTable(container, columns, whenEmpty ?? "No faults.");

	choice.watch(() => {
		// The table that a choice was made in keeps its other rows, to choose from next.
		const { series } = choice.view.key === key ? choice.whole : choice.view;

		table.show(
			groupRows(series[key], choice, series[shareOf ?? key]).map((row) => {
				const view = choice.viewOf(key, row.series.name);

				return { ...row, view, chosen: view === choice.view, mark };
			}),
		);
	});
}

function showGroups(data, choice, processTree) {
	for (const legend of document.querySelectorAll(".time-legend"))
		legend.append(...legendItems(TIME_COLORS));
	byId("estimate-note").classList.toggle("hide", !data.breakdowns.caller.estimated);
	for (const table of groupTables(data, choice, processTree))
		showGroupTable(data, choice, table);
}
