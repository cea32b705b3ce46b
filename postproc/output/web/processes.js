// SPDX-License-Identifier: GPL-2.0
// The process tree on the time axis, with each process's command line and execs.
/* global byId, html, percent, swatch, legendItems, stackedBar, emptyNote, withTooltip, timeAxis */
/* global formatCount, formatDuration, plural, sourceName */
/* exported ProcessTree, phaseColor, commandLine */
"use strict";

const PHASE_COLORS = ["#9aa3ad", "#5c9fe0", "#55c2d9", "#9a94e8", "#e877b0", "#66bd7e", "#dfba45"];
const MOST_INDENTS = 12;
// Rows are added in batches as the tree scrolls, so that a drag stays quick.
const ROWS_AT_A_TIME = 60;

const phaseColor = (phase) => PHASE_COLORS[phase % PHASE_COLORS.length];
// `phases` has a duration for each of data.phases.
const phaseParts = (phases) => phases.map((duration, phase) => [duration, phaseColor(phase)]);

// An argument that is empty or has spaces is quoted, so that it reads as one.
function commandLine(argv) {
	return argv.map((word) => (/^\S+$/.test(word) ? word : `'${word}'`)).join(" ");
}

function parentName({ parent, ppid }) {
	if (parent) return `${parent.comm ?? "?"} ${parent.pid}`;
	return ppid === null ? "unknown" : `pid ${ppid}`;
}

function describeLife(process) {
	if (process.lastSeen !== null)
		return `last seen at ${(process.lastSeen / 1e9).toFixed(6)} s; its end is unknown`;
	if (process.end_ns === null) return "still running when the recording ended";
	if (process.start_ns === null) return "started before the recording";
	return `lived ${formatDuration(process.end_ns - process.start_ns)}`;
}

function describeExec({ path, duration_ns, result }) {
	const outcome = { ok: "", open: ", not ended" }[result] ?? `, ${result}`;

	return `exec ${path ?? "?"}: ${formatDuration(duration_ns)}${outcome}`;
}

function describeProcess(data, process) {
	const source = sourceName(data, process.recording);

	return [
		`${process.comm ?? "?"}, pid ${process.pid}${source ? `, in ${source}` : ""}`,
		process.argv && [
			html("code", {}, commandLine(process.argv), process.argv_cut && " …"),
		],
		process.cgroup && process.cgroup !== "/" && `in cgroup ${process.cgroup}`,
		`child of ${parentName(process)}; ${describeLife(process)}`,
		`${plural(process.faults, "fault")}, ${formatDuration(process.fault_ns)}; ` +
			`${formatDuration(process.total_fault_ns)} with its descendants`,
		process.execs > process.shownExecs.length &&
			`${plural(process.execs, "exec")}, ${formatDuration(process.exec_ns)}; ` +
				`${process.shownExecs.length} of them:`,
		...process.shownExecs.map(describeExec),
		...phaseParts(process.phases).map(
			([duration, color], phase) =>
				duration && [
					swatch(color),
					`${data.phases[phase]}: ${formatDuration(duration)}`,
				],
		),
	];
}

// A process with `lastSeen` may have exited at any time since, unrecorded.
const knownUntil = (process) => process.end_ns ?? process.lastSeen ?? Infinity;

function lifeTrack(process, range) {
	const span = range.toNs - range.fromNs;
	const place = (element, start, end) => {
		element.style.left = percent(start - range.fromNs, span);
		element.style.width = percent(end - start, span);
		return element;
	};
	const end = Math.min(knownUntil(process), range.toNs);

	return html(
		"div.track",
		{},
		place(html("div.life"), Math.max(process.start_ns ?? 0, range.fromNs), end),
		process.lastSeen !== null && place(html("div.unknown-end"), end, end + span / 30),
		process.shownExecs.map((exec) => {
			const bar = stackedBar(phaseParts(exec.phases), 1);

			bar.classList.add("exec");
			return place(bar, exec.start_ns, exec.start_ns + exec.duration_ns);
		}),
	);
}

// Past the deepest indent, a number gives the level.
function processName(process) {
	const indent = { width: `${12 * Math.min(process.depth, MOST_INDENTS)}px` };

	return [
		html("span.guides", { style: indent }),
		process.depth > MOST_INDENTS && html("span.level", {}, process.depth),
		html("span.name", {}, process.comm ?? "?"),
		html("span.pid.muted", {}, ` ${process.pid}`),
		process.argv?.length > 1 &&
			html("code.muted", {}, ` ${commandLine(process.argv.slice(1))}`),
	];
}

function processColumns(data, range) {
	const ifExecs = (cell) => (process) => process.execs > 0 && cell(process);

	return [
		{ title: "Process", width: "34%", cell: processName },
		data.recordings.length > 1 && {
			title: "Recording",
			width: "130px",
			cell: (process) => sourceName(data, process.recording),
		},
		{
			title: "Parent",
			width: "116px",
			cell: (process) => html("span.muted", {}, parentName(process)),
		},
		{
			title: timeAxis(range, range.fromNs, range.toNs, 4),
			cell: (process) => lifeTrack(process, range),
		},
		{
			title: "Exec",
			style: "number",
			width: "78px",
			cell: ifExecs((process) => formatDuration(process.exec_ns)),
		},
		{
			title: "Its phases",
			width: "96px",
			cell: ifExecs((process) =>
				stackedBar(phaseParts(process.phases), process.exec_ns),
			),
		},
		{
			title: "Faults",
			style: "number",
			width: "72px",
			cell: (process) => formatCount(process.faults),
		},
		{
			title: "Fault time",
			style: "number",
			width: "84px",
			cell: (process) => formatDuration(process.fault_ns),
		},
	].filter(Boolean);
}

function matches(process, text) {
	const paths = process.shownExecs.map((exec) => exec.path ?? "");
	const words = [process.comm ?? "?", commandLine(process.argv ?? []), ...paths];

	return (
		String(process.pid) === text ||
		words.some((word) => word.toLowerCase().includes(text))
	);
}

// `data.processes` are in tree order: each comes before its descendants.
class ProcessTree {
	constructor(data, choice) {
		const ancestors = [];

		this.data = data;
		this.choice = choice;
		this.element = byId("process-tree");
		this.input = byId("process-search");
		this.body = html("tbody");
		for (const process of data.processes) {
			process.parent = ancestors[process.depth - 1];
			ancestors[process.depth] = process;
		}
		byId("phase-legend").append(
			...legendItems(data.phases.map((name, i) => [name, phaseColor(i)])),
		);
		this.listen();
		choice.watch(() => this.show());
	}

	listen() {
		const tree = this.element;

		this.input.addEventListener("input", () => this.show());
		tree.addEventListener("scroll", () => {
			if (tree.scrollTop + 2 * tree.clientHeight > tree.scrollHeight)
				this.addRows();
		});
		tree.addEventListener("keydown", (event) => {
			const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];

			if (step) {
				event.preventDefault();
				this.body.rows[
					(event.target.sectionRowIndex ?? -step) + step
				]?.focus();
			}
		});
	}

	row(process) {
		const cells = this.columns.map(({ style, cell }) =>
			html(`td.${style ?? ""}`, {}, cell(process)),
		);

		return withTooltip(
			html(
				this.wanted.has(process) ? "tr" : "tr.ancestor",
				{ tabindex: -1 },
				cells,
			),
			() => describeProcess(this.data, process),
		);
	}

	addRows() {
		const { length } = this.body.rows;

		this.body.append(
			...this.listed
				.slice(length, length + ROWS_AT_A_TIME)
				.map((process) => this.row(process)),
		);
	}

	// Wanted are those alive in the range that match the search. Their ancestors are listed too.
	select() {
		const text = this.input.value.trim().toLowerCase();
		const { fromNs, toNs } = this.choice;
		const listed = new Set();

		this.wanted = new Set(
			this.data.processes.filter(
				(process) =>
					(process.start_ns ?? 0) < toNs &&
					knownUntil(process) >= fromNs &&
					matches(process, text),
			),
		);
		for (let process of this.wanted) {
			for (; process && !listed.has(process); process = process.parent)
				listed.add(process);
		}
		this.listed = this.data.processes.filter((process) => listed.has(process));
	}

	note() {
		const { processes, processCount } = this.data;
		const some = `, of the ${formatCount(processes.length)} costliest among ${formatCount(processCount)}`;

		return (
			`${formatCount(this.wanted.size)} shown${processes.length < processCount ? some : ""}.` +
			(this.choice.isEverything
				? ""
				: " Figures are for all that each did, in its whole life.")
		);
	}

	show() {
		this.select();
		this.columns = processColumns(this.data, this.choice);
		const headings = this.columns.map(({ title, style, width }) =>
			html(`th.${style ?? ""}`, { scope: "col", style: { width } }, title),
		);

		byId("process-note").textContent = this.note();
		this.body.replaceChildren();
		this.addRows();
		this.element.replaceChildren(
			this.listed.length
				? html(
						"table",
						{},
						html("thead", {}, html("tr", {}, headings)),
						this.body,
					)
				: emptyNote("No processes."),
		);
	}

	search(text) {
		this.input.value = text;
		this.show();
		byId("processes").scrollIntoView();
	}

	// The process that did `operation`. Of those that had its pid, that is the last to start before.
	find(recording, operation) {
		return this.data.processes
			.filter(
				(process) =>
					process.recording === recording &&
					process.pid === operation.pid,
			)
			.filter((process) => process.start_ns <= operation.start_ns)
			.sort((a, b) => b.start_ns - a.start_ns)[0];
	}

	// Scroll to the row of `process`, and give it the focus.
	reveal(process) {
		this.search(String(process.pid));
		const index = this.listed.indexOf(process);

		while (this.body.rows.length <= index) this.addRows();
		this.body.rows[index]?.focus();
	}
}
