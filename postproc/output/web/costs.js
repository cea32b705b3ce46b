// SPDX-License-Identifier: GPL-2.0
// The job's CPU time and how it splits, as `faultline costs` gives it.
/* global byId, html, legendItems, pathLabel, stackedBar, formatDuration, formatPercent */
/* global formatCount, SortableTable, unfilteredNote */
/* exported showCosts */
"use strict";

const COST_PARTS = [
	["fork_ns", "fork", "#9a94e8"],
	["exec_ns", "exec", "#e877b0"],
	["loader_ns", "loader", "#dfba45"],
	["fault_ns", "faults", "#f2854b"],
	["mapping_ns", "mapping calls", "#55c2d9"],
	["exit_ns", "exit", "#66bd7e"],
	["other_ns", "the rest", "var(--rest)"],
];

const costBar = (costs, whole) =>
	stackedBar(
		COST_PARTS.map(([key, , color]) => [costs[key] ?? 0, color]),
		whole,
	);

function costsByProgram({ programCosts: programs, programCount }) {
	const container = html("div.scroll", { id: "cost-table" });
	const most = Math.max(...programs.map((costs) => costs.cpu_ns));
	const column = (key, title) => ({
		title,
		number: true,
		width: title.length > 8 ? 104 : 78,
		value: (costs) => costs[key],
		cell: (costs) => formatDuration(costs[key]),
	});
	const name = (costs) => costs.exe ?? "unknown";

	new SortableTable(
		container,
		[
			{
				title: "Program",
				text: true,
				value: name,
				cell: (costs) => pathLabel(name(costs)),
			},
			{ ...column("cpu_ns", "CPU"), sorted: true },
			{ title: "", width: 130, cell: (costs) => costBar(costs, most) },
			...COST_PARTS.map(([key, title]) => column(key, title)),
		],
		"No programs.",
	).show(programs);
	const some =
		programs.length < programCount
			? `: the first ${programs.length} of ${formatCount(programCount)}`
			: "";

	return html("details", {}, html("summary", {}, `By program${some}`), container);
}

function showCosts(data, choice) {
	const total = data.costs;

	if (!total.cpu_ns) {
		byId("costs").remove();
		return;
	}
	const note = html("span.muted");

	byId("costs").append(
		html(
			"p.verdict",
			{},
			note,
			"Forks, execs, loading, faults, mapping calls and exits took ",
			html(
				"b",
				{},
				formatPercent(total.cpu_ns - total.other_ns, total.cpu_ns, 0),
			),
			` of the job's ${formatDuration(total.cpu_ns)} of CPU time.`,
			total.partial &&
				" Some CPU time was not recorded, so that share is too high.",
			total.blocked_ns > 0 &&
				` They were blocked for ${formatDuration(total.blocked_ns)}.`,
		),
		costBar(total, total.cpu_ns),
		html(
			"div.legend",
			{},
			legendItems(
				COST_PARTS.map(([key, title, color]) => [
					`${title} ${formatDuration(total[key])}`,
					color,
				]),
			),
		),
		costsByProgram(data),
	);
	choice.watch(() => (note.textContent = unfilteredNote(choice)));
}
