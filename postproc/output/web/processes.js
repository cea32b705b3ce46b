// SPDX-License-Identifier: GPL-2.0
// The process tree on the time axis, with each exec's phases.
/* global byId, html, percent, swatch, legendItems, stackedBar, emptyNote, withTooltip, timeAxis */
/* global formatCount, formatDuration, plural */
/* exported showProcesses */
"use strict";

const PHASE_COLORS = ["#9aa3ad", "#5c9fe0", "#55c2d9", "#9a94e8", "#e877b0", "#66bd7e", "#dfba45"];
const MOST_INDENTS = 12;
// Rows are added in batches as the tree scrolls, so that a drag stays quick.
const ROWS_AT_A_TIME = 60;

// As [duration, colour] by phase. `phases` has two numbers for each stretch: phase and duration.
function phaseParts(execs) {
	const parts = PHASE_COLORS.map((color) => [0, color]);

	for (const { phases } of execs) {
		for (let i = 0; i < phases.length; i += 2) parts[phases[i]][0] += phases[i + 1];
	}
	return parts;
}

function describeProcess(data, process) {
	const lifetime =
		process.start === null || process.end === null ? null : process.end - process.start;

	return [
		`${process.comm ?? "?"}, pid ${process.pid}${process.host ? ` on ${process.host}` : ""}`,
		lifetime !== null && `lived ${formatDuration(lifetime)}`,
		`${plural(process.faults, "fault")}, ${formatDuration(process.time)}; ` +
			`${formatDuration(process.inherited)} with its descendants`,
		process.execCount > process.execs.length &&
			`the last ${process.execs.length} of ${plural(process.execCount, "exec")}:`,
		...process.execs.map(
			(exec) =>
				`exec ${exec.path ?? "?"}` +
				`${exec.interpreter ? ` (${exec.interpreter})` : ""}: ` +
				`${formatDuration(exec.duration)}${exec.open ? ", not ended" : ""}` +
				`${exec.error ? `, ${exec.error}` : ""}`,
		),
		...phaseParts(process.execs).map(
			([duration, color], phase) =>
				duration && [
					swatch(color),
					`${data.phases[phase]}: ${formatDuration(duration)}`,
				],
		),
	];
}

function lifeTrack(process, range) {
	const span = range.toNs - range.fromNs;
	const place = (element, start, end) => {
		element.style.left = percent(start - range.fromNs, span);
		element.style.width = percent(end - start, span);
		return element;
	};

	return html(
		"div.track",
		{},
		place(
			html("div.life"),
			Math.max(process.start ?? 0, range.fromNs),
			Math.min(process.end ?? Infinity, range.toNs),
		),
		process.execs.map((exec) => {
			const bar = stackedBar(phaseParts([exec]), 1);

			bar.classList.add("exec");
			return place(bar, exec.start, exec.start + exec.duration);
		}),
	);
}

const execTime = (process) => process.execs.reduce((sum, exec) => sum + exec.duration, 0);

function processRow(data, process, range) {
	const indent = { width: `${12 * Math.min(process.depth, MOST_INDENTS)}px` };
	const hasExecs = process.execs.length > 0;

	return withTooltip(
		html(
			"tr",
			{ tabindex: -1 },
			html(
				"td",
				{},
				html("span.guides", { style: indent }),
				process.comm ?? "?",
				html("span.muted", {}, ` ${process.pid}`),
			),
			html("td", {}, lifeTrack(process, range)),
			html("td.number", {}, hasExecs && formatDuration(execTime(process))),
			html(
				"td",
				{},
				hasExecs &&
					stackedBar(phaseParts(process.execs), execTime(process)),
			),
			html("td.number", {}, formatCount(process.faults)),
			html("td.number", {}, formatDuration(process.time)),
		),
		() => describeProcess(data, process),
	);
}

// Those alive in the range, and their ancestors, which come before them.
function aliveIn(processes, range) {
	let wantedAbove = 0;

	return [...processes]
		.reverse()
		.filter((process) => {
			const alive =
				(process.start ?? 0) < range.toNs &&
				(process.end ?? Infinity) >= range.fromNs;

			if (!alive && process.depth >= wantedAbove) return false;
			wantedAbove = process.depth;
			return true;
		})
		.reverse();
}

function processHeadings(range) {
	const heading = (selector, width, title) =>
		html(selector, { scope: "col", style: { width } }, title);

	return html(
		"thead",
		{},
		html(
			"tr",
			{},
			heading("th", "230px", "Process"),
			heading("th", "", timeAxis(range, range.fromNs, range.toNs, 6)),
			heading("th.number", "78px", "Exec"),
			heading("th", "130px", "Its phases"),
			heading("th.number", "78px", "Faults"),
			heading("th.number", "84px", "Fault time"),
		),
	);
}

function showProcesses(data, range) {
	const tree = byId("process-tree");
	const body = html("tbody");
	let alive = [];

	function addRows() {
		body.append(
			...alive
				.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)
				.map((process) => processRow(data, process, range)),
		);
	}

	tree.addEventListener(
		"scroll",
		() => tree.scrollTop + 2 * tree.clientHeight > tree.scrollHeight && addRows(),
	);
	tree.addEventListener("keydown", (event) => {
		const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];

		if (step) {
			event.preventDefault();
			body.rows[(event.target.sectionRowIndex ?? -step) + step]?.focus();
		}
	});
	byId("phase-legend").append(
		...legendItems(data.phases.map((name, i) => [name, PHASE_COLORS[i]])),
	);
	range.watch(() => {
		const some =
			data.processes.length < data.processCount
				? `, of the ${formatCount(data.processes.length)} costliest among ` +
					formatCount(data.processCount)
				: "";

		alive = aliveIn(data.processes, range);
		byId("process-note").textContent =
			`${formatCount(alive.length)} shown${some}.` +
			(range.isAll ? "" : " Figures are for their whole lives.");
		body.replaceChildren();
		addRows();
		tree.replaceChildren(
			alive.length
				? html("table", {}, processHeadings(range), body)
				: emptyNote("No processes."),
		);
	});
}
