// SPDX-License-Identifier: GPL-2.0
// The slowest faults, each opening into what happened inside it.
/* global byId, html, percent, swatch, legendItems, pathLabel, stackedBar, emptyNote */
/* global formatCount, formatDuration, plural */
/* exported showSlowest */
"use strict";

const MOST_STORIES = 20;
const SHORT_CALL_SHARE = 0.005;
const SHORTEST_RUN = 5;
const STATES = [
	["running", "on a CPU"],
	["blocked", "blocked"],
	["runnable", "waiting for a CPU"],
];

const stateParts = (story) => STATES.map(([state]) => [story[state], `var(--${state})`]);
const startText = (story) => `${(story.start / 1e9).toFixed(6)} s`;

function opening(data, story) {
	const kind = data.series.kinds.find(({ name }) => name === story.kind);
	const verb = { read: "read", write: "wrote to", execute: "ran code at" }[story.access];
	const who = { user: "", kernel: "the kernel, for ", gup: "get_user_pages(), for " }[
		story.mode
	];
	const code = (text) => html("code", {}, text);

	return html(
		"p",
		{},
		`At ${startText(story)}${data.recordings.length > 1 ? ` on ${story.host}` : ""}, ${who}`,
		code(story.comm ?? "?"),
		` (pid ${story.pid}${story.tid === story.pid ? "" : `, thread ${story.tid}`}, ` +
			`CPU ${story.cpu})${who ? "," : ""} ${verb ?? story.access} `,
		code(story.address),
		story.offset ? [", offset ", code(story.offset), " of "] : " in ",
		code(story.place),
		story.ip && [", from ", code(story.ip)],
		story.source && ` (${story.source}:${story.line})`,
		story.open
			? `. It had not ended after ${formatDuration(story.duration)}`
			: `. It took ${formatDuration(story.duration)}`,
		story.timesMedian >= 1.5
			? `, ${formatCount(Number(story.timesMedian.toPrecision(2)))} times the ` +
					`${formatDuration(kind.p50)} of the median ${story.kind} fault.`
			: `; the median ${story.kind} fault took ${formatDuration(kind.p50)}.`,
	);
}

// A name, a duration, and a bar where it lies in the fault.
function stepLine(story, name, at, parts) {
	const duration = parts.reduce((sum, [ns]) => sum + ns, 0);
	const bar = stackedBar(parts, story.duration);

	bar.style.left = percent(at, story.duration);
	return html(
		"div.step",
		{},
		name,
		html("span.number", {}, formatDuration(duration)),
		html("div.track", {}, bar),
	);
}

function stackLine(data, stack) {
	return (
		stack?.length > 0 &&
		html("div.stack.mono", {}, stack.map((index) => data.functions[index]).join(" ← "))
	);
}

function stepLines(data, story, step) {
	if (step.attempt !== undefined) {
		const outcome = step.startedRead
			? ": started a read, and was retried"
			: step.retried
				? ": was retried"
				: "";
		const name = html(
			"span",
			{},
			`${step.attempt ? `Attempt ${step.attempt}` : "An attempt"}`,
			html("span.muted", {}, outcome),
		);

		return [stepLine(story, name, step.at, [[step.duration, "var(--running)"]])];
	}
	const waker = step.byInterrupt
		? ", woken by an interrupt"
		: step.waker && `, woken by ${step.waker} (thread ${step.wakerTid})`;
	const name = html(
		"span",
		{ style: { paddingLeft: "16px" } },
		step.stack ? `Blocked: ${step.reason}` : "Preempted",
		html("span.muted", {}, waker),
	);

	return [
		stepLine(story, name, step.at, [
			[step.blocked, "var(--blocked)"],
			[step.duration - step.blocked, "var(--runnable)"],
		]),
		stackLine(data, step.stack),
	];
}

// A loop's many short calls would bury the one that matters, so a run of them folds into a line.
function callLines(data, story) {
	const calls = story.calls.map(([index, depth, at, duration]) => ({
		name: data.functions[index],
		depth,
		at,
		duration,
		short: duration < story.duration * SHORT_CALL_SHARE,
	}));
	const line = ({ name, depth, at, duration }) =>
		stepLine(
			story,
			html(
				"span.mono",
				{ style: { paddingLeft: `${Math.min(depth, 30) * 10}px` } },
				name,
			),
			at,
			[[duration, "var(--running)"]],
		);
	const lines = [];

	for (let first = 0, end = 1; first < calls.length; first = end++) {
		const { depth, at, short } = calls[first];

		while (short && calls[end]?.short && calls[end].depth >= depth) end++;
		const run = calls.slice(first, end);
		const outer = run.filter((call) => call.depth === depth);
		const names = [...new Set(outer.map((call) => call.name))].join(", ");
		const duration = outer.reduce((sum, call) => sum + call.duration, 0);
		const name = `${plural(run.length, "short call")}: ${names}`;

		lines.push(
			...(run.length < SHORTEST_RUN
				? run.map(line)
				: [
						html(
							"details.run",
							{},
							html(
								"summary",
								{},
								line({ name, depth, at, duration }),
							),
							run.map(line),
						),
					]),
		);
	}
	return lines;
}

function storyBody(data, story) {
	const part = (title, lines, more, noun) =>
		lines.length > 0 &&
		html(
			"div",
			{},
			html("h3", {}, title),
			html("div.steps", {}, lines),
			more > 0 && html("p.muted", {}, `and ${plural(more, noun)}`),
		);
	const slot = Math.floor((story.start - data.slots.start) / data.slots.width);
	const from = data.slots.start + slot * data.slots.width;
	const which = story.rank
		? ` ${story.rank}${data.arguments}`
		: `${data.arguments} --from ${from}ns --until ${from + data.slots.width}ns`;

	return html(
		"div.story",
		{},
		opening(data, story),
		html(
			"p",
			{},
			html("b", {}, story.kind),
			`: ${data.kindMeanings[story.kind]}.`,
			story.incomplete && " Some of its steps were lost or overwritten.",
		),
		html(
			"div.legend",
			{},
			legendItems(
				STATES.filter(([state]) => story[state]).map(([state, words]) => [
					`${formatDuration(story[state])} ${words}`,
					`var(--${state})`,
				]),
			),
		),
		part(
			"What happened",
			story.steps.flatMap((step) => stepLines(data, story, step)),
			story.omittedSteps,
			"shorter step",
		),
		part(
			`Where ${plural(story.sampleCount, "sample")} found it`,
			story.samples.flatMap(({ count, stack }) => [
				html("div", {}, plural(count, "sample")),
				stackLine(data, stack),
			]),
		),
		part("Call tree", callLines(data, story), story.omittedCalls, "shorter call"),
		html(
			"p",
			{},
			html("code.command", {}, `faultline explain${which}`),
			!story.calls.length &&
				!data.flames.calls &&
				html(
					"span.muted",
					{},
					" · Record with --calls or --pt to get a call tree.",
				),
		),
	);
}

function storyItem(data, story, longest) {
	const item = html(
		"details",
		{},
		html(
			"summary",
			{},
			html("span.number.muted", {}, story.rank || ""),
			html(
				"b.number",
				{},
				`${story.open ? ">" : ""}${formatDuration(story.duration)}`,
			),
			html("span.wide", {}, stackedBar(stateParts(story), longest)),
			html("span", {}, swatch(data.kindColors[story.kind]), story.kind),
			html(
				"span.wide",
				{},
				story.comm ?? "?",
				html("span.muted", {}, ` ${story.pid}`),
			),
			pathLabel(story.place),
			html("span.wide.number.muted", {}, startText(story)),
		),
	);

	item.addEventListener("toggle", () => item.append(storyBody(data, story)), { once: true });
	return item;
}

function showSlowest(data, range) {
	const stories = [...data.stories].sort((a, b) => b.duration - a.duration);

	range.watch(() => {
		const shown = stories
			.filter((story) =>
				range.isAll
					? story.rank
					: story.start >= range.fromNs && story.start < range.toNs,
			)
			.slice(0, MOST_STORIES);

		byId("slowest-note").textContent = shown.every((story) => story.rank)
			? "Open one to see what happened inside it."
			: "One without a number is the slowest in its column of the heat map.";
		byId("stories").replaceChildren(
			...(shown.length
				? shown.map((story) => storyItem(data, story, shown[0].duration))
				: [emptyNote("No faults.")]),
		);
	});
}
