// SPDX-License-Identifier: GPL-2.0
// What happened inside one operation. A story is the object that `explain --format json` gives.
/* global html, percent, legendItems, stackedBar, formatCount, formatDuration, formatSize, plural */
/* global sourceName, phaseColor, commandLine, WORK_NAMES */
/* exported storyBody, stateParts, secondsText, placeOf */
"use strict";

const SHORT_CALL_SHARE = 0.005;
const SHORTEST_RUN = 5;
const MOST_SAMPLED_STACKS = 3;
const STATES = [
	["cpu_ns", "on a CPU", "var(--running)"],
	["blocked_ns", "blocked", "var(--blocked)"],
	["runnable_ns", "waiting for a CPU", "var(--runnable)"],
];
// Steps can lie inside those of a lower level. Nested operations are at level 1.
const STEP_LEVELS = { phase: 0, attempt: 1, wait: 2 };

const code = (text) => html("code", {}, text);
const stateParts = (row) => STATES.map(([key, , color]) => [row[key], color]);
const secondsText = (ns) => `${(ns / 1e9).toFixed(6)} s`;
const placeOf = (fault) => fault.file ?? `[${fault.region}]`;

function faultWords(fault) {
	const verb = { read: "read", write: "wrote to", execute: "ran code at" }[fault.access];

	return [
		{ kernel: "had the kernel access", gup: "had get_user_pages() reach" }[
			fault.mode
		] ?? verb,
		" ",
		code(fault.address),
		fault.file && fault.offset !== null
			? [", offset ", code(`0x${fault.offset.toString(16)}`), " of "]
			: " in ",
		code(placeOf(fault)),
		fault.symbol && [", from ", code(fault.symbol)],
		fault.source && ` (${fault.source}:${fault.line})`,
	];
}

function deedWords({ type, row }) {
	if (type === "fault") return faultWords(row);
	if (type === "exec") return ["called exec on ", code(row.path ?? "?")];
	return [
		"called ",
		code(type),
		row.length > 0 && ` on ${formatSize(row.length)}`,
		row.address && [" at ", code(row.address)],
	];
}

function comparison({ row, story: { peers } }) {
	if (!peers?.p50_ns || peers.count < 2) return ".";
	const times = row.duration_ns / peers.p50_ns;
	const median = `${formatDuration(peers.p50_ns)} of ${formatCount(peers.count)} like it`;

	return times >= 1.5
		? `, ${formatCount(Number(times.toPrecision(2)))} times the median ${median}.`
		: `, against the median ${median}.`;
}

function opening(data, entry) {
	const { row } = entry;
	const source = sourceName(data, entry.recording);

	return html(
		"p",
		{},
		`At ${secondsText(row.start_ns)}${source ? ` of ${source}` : ""}, `,
		code(row.comm ?? "?"),
		` (pid ${row.pid}${row.tid === row.pid ? "" : `, thread ${row.tid}`}, CPU ${row.cpu}) `,
		deedWords(entry).flat(),
		row.open ? ". It had not ended after " : ". It took ",
		formatDuration(row.duration_ns),
		comparison(entry),
	);
}

// What the row says besides, as [name, text].
function facts(data, { row, story }) {
	const work = Object.entries(WORK_NAMES)
		.filter(([key]) => row[key])
		.map(([key, words]) => `${formatDuration(row[key])} of ${words}`);

	if (row.read_bytes) work.push(`${formatSize(row.read_bytes)} read`);
	return [
		row.kind && [row.kind, `${data.kindMeanings[row.kind]}.`],
		row.why && [row.why, `${data.whyMeanings[row.why]}.`],
		work.length > 0 && ["work", `${work.join(", ")}.`],
		row.argv && ["command", code(commandLine(row.argv))],
		row.loader_ns && [
			"loader",
			`${formatDuration(row.loader_ns)} until the program's own code.`,
		],
		row.section && ["section", row.section],
		row.cgroup && row.cgroup !== "/" && ["cgroup", row.cgroup],
		story.incomplete && ["incomplete", "some of its steps were lost or overwritten."],
	].filter(Boolean);
}

// `owner` is a story or its drop. Without a stack, its caller may still be known.
function userStack(owner) {
	const { caller } = owner;
	const frames = owner.frames ?? (caller ? [caller] : []);
	const callerAt = frames.findIndex(
		(frame) => JSON.stringify(frame) === JSON.stringify(caller),
	);
	const line = (frame, i) =>
		html(
			"div.frame.mono",
			{},
			html(i === callerAt ? "b" : "span", {}, frame.function),
			html(
				"span.muted",
				{},
				frame.source
					? ` ${frame.source}:${frame.line}`
					: ` ${frame.module?.split("/").at(-1) ?? ""}`,
			),
		);

	return [
		...frames.map(line),
		...(owner.frames_cut
			? [html("div.muted", {}, "The stack is cut short here.")]
			: []),
	];
}

function dropTitle(drop) {
	return (
		`Given back at ${secondsText(drop.start_ns)} by ${drop.op} of ${formatSize(drop.length)}, ` +
		`in ${drop.comm ?? "?"} (thread ${drop.tid})`
	);
}

// A name, a duration, and a bar where it lies in the operation.
function stepLine(row, name, step, parts) {
	const bar = stackedBar(parts, row.duration_ns);
	const open = row.open && step.start_ns + step.duration_ns >= row.start_ns + row.duration_ns;

	bar.style.left = `min(${percent(step.start_ns - row.start_ns, row.duration_ns)}, 100% - 2px)`;
	return html(
		"div.step",
		{},
		name,
		html("span.number", {}, open && ">", formatDuration(step.duration_ns)),
		html("div.track", {}, bar),
	);
}

const stackLine = (stack, lead) =>
	stack?.length > 0 && html("div.stack.mono", {}, lead, stack.join(" ← "));

function stepParts(data, step) {
	if (step.type === "wait")
		return [
			[step.blocked_ns, "var(--blocked)"],
			[step.duration_ns - step.blocked_ns, "var(--runnable)"],
		];
	const color = {
		phase: phaseColor(data.phases.indexOf(step.name)),
		fault: data.kindColors[step.name],
	}[step.type];

	return [[step.duration_ns, color ?? "var(--running)"]];
}

function stepLines(data, { row, story }) {
	const levelOf = (step) => STEP_LEVELS[step.type] ?? 1;
	const levels = [...new Set(story.steps.map(levelOf))].sort();

	return story.steps.flatMap((step) => {
		const indent = { paddingLeft: `${16 * levels.indexOf(levelOf(step))}px` };

		return [
			stepLine(
				row,
				html("span", { style: indent }, step.detail),
				step,
				stepParts(data, step),
			),
			stackLine(step.stack),
			stackLine(step.waker_stack, "the waker: "),
		];
	});
}

// A loop's many short calls would bury the one that matters, so a run of them folds into a line.
function callLines({ row, story: { calls } }) {
	const isShort = (call) => call?.duration_ns < row.duration_ns * SHORT_CALL_SHARE;
	const line = (call) =>
		stepLine(
			row,
			html(
				"span.mono",
				{ style: { paddingLeft: `${Math.min(call.depth, 30) * 10}px` } },
				call.name,
			),
			call,
			[[call.duration_ns, "var(--running)"]],
		);
	const lines = [];

	function folded(run) {
		const outer = run.filter((call) => call.depth === run[0].depth);
		const names = [...new Set(outer.map((call) => call.name))].join(", ");
		const summary = line({
			...run[0],
			name: `${plural(run.length, "short call")}: ${names}`,
			duration_ns: outer.reduce((sum, call) => sum + call.duration_ns, 0),
		});

		return html("details.run", {}, html("summary", {}, summary), run.map(line));
	}

	for (let first = 0, end = 1; first < calls.length; first = end++) {
		while (
			isShort(calls[first]) &&
			isShort(calls[end]) &&
			calls[end].depth >= calls[first].depth
		)
			end++;
		const run = calls.slice(first, end);

		lines.push(...(run.length < SHORTEST_RUN ? run.map(line) : [folded(run)]));
	}
	return lines;
}

function sampleLines({ samples }) {
	return samples
		.slice(0, MOST_SAMPLED_STACKS)
		.flatMap(({ count, stack }) => [
			html("div", {}, plural(count, "sample")),
			stackLine(stack),
		]);
}

// One without a rank is picked out by its thread and the moment at which it began.
function explainCommand(data, { type, row, story, recording }) {
	const option = { fault: "", exec: " --exec" }[type] ?? ` --op ${type}`;

	if (story.rank) return `faultline explain${option} ${story.rank}${data.arguments}`;
	return (
		`faultline explain${option} --pid ${row.tid} --from ${row.start_ns}ns ` +
		`--until ${row.start_ns + 1}ns ${data.recordings[recording].argument}`
	);
}

function storyLinks(data, entry, processTree) {
	const process = processTree.find(entry.recording, entry.row);

	return html(
		"p",
		{},
		html("code.command", {}, explainCommand(data, entry)),
		process && [
			" · ",
			html(
				"button.link",
				{ click: () => processTree.reveal(process) },
				"Show its process",
			),
		],
		entry.type === "fault" &&
			!data.views[0].flames.calls &&
			html(
				"span.muted",
				{},
				" · Record with --calls or --pt to get a call tree.",
			),
	);
}

// `entry` has the story, its operation's `type` and `row`, and the index of its `recording`.
function storyBody(data, entry, processTree) {
	const { row, story } = entry;
	const part = (title, lines, more, noun) =>
		lines.length > 0 &&
		html(
			"div",
			{},
			html("h3", {}, title),
			html("div.steps", {}, lines),
			more > 0 && html("p.muted", {}, `and ${plural(more, noun)}`),
		);
	const states = STATES.filter(([key]) => row[key]).map(([key, words, color]) => [
		`${formatDuration(row[key])} ${words}`,
		color,
	]);
	const samples = story.samples.reduce((sum, { count }) => sum + count, 0);
	const noStack = [html("div.muted", {}, "That call's stack was not recorded.")];

	return html(
		"div.story",
		{},
		opening(data, entry),
		html(
			"div",
			{},
			facts(data, entry).map(([name, text]) =>
				html("p", {}, html("b", {}, name), ": ", text),
			),
		),
		part("Whose code", userStack(story)),
		story.drop &&
			part(
				dropTitle(story.drop),
				story.drop.frames ? userStack(story.drop) : noStack,
			),
		html("div.legend", {}, legendItems(states)),
		part("What happened", stepLines(data, entry), story.omitted_steps, "shorter step"),
		part(`Where ${plural(samples, "sample")} found it`, sampleLines(story)),
		part("Call tree", callLines(entry), story.omitted_calls, "shorter call"),
		storyLinks(data, entry, processTree),
	);
}
