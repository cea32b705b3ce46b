// SPDX-License-Identifier: GPL-2.0
// The top of the report: what was recorded, what was missed, the totals and the findings.
/* global byId, html, formatCount, formatDuration, formatPercent, sumSeries, percentileText */
/* exported showSummary, plural, sourceName, unfilteredNote */
"use strict";

function plural(count, noun, nouns = `${noun}s`) {
	return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

function listSome(values) {
	const distinct = [...new Set(values.filter(Boolean))];

	return (
		distinct.slice(0, 3).join(", ") +
		(distinct.length > 3 ? ` and ${distinct.length - 3} more` : "")
	);
}

// Which of several recordings a thing came from. Their hosts may be the same, but not their files.
function sourceName(data, index) {
	return data.recordings.length > 1 ? data.recordings[index].input : null;
}

// To put before figures that a choice does not change.
const unfilteredNote = (choice) => (choice.isEverything ? "" : "Not filtered: ");

function showSubject(data) {
	const { recordings } = data;
	const [first] = recordings;
	const all = (key) => listSome(recordings.map((recording) => recording[key]));
	const one = recordings.length === 1;
	const subject = one
		? first.command || first.input
		: `${recordings.length} recordings: ${all("command") || all("input")}`;

	document.title = `${subject} – faultline`;
	byId("subject").textContent = subject;
	byId("facts").textContent = [
		all("host"),
		all("kernel") && `Linux ${all("kernel")}`,
		one && first.cpus && plural(first.cpus, "CPU"),
		one && first.duration_ns !== null && formatDuration(first.duration_ns),
		one && first.started && `${first.started.slice(0, 16).replace("T", " ")} UTC`,
		!one && "each counts time from its own start",
		all("trigger") && `written because of ${all("trigger")}`,
		data.filters && `only${data.filters}`,
	]
		.filter(Boolean)
		.join(" · ");
	byId("colophon").textContent = [
		`faultline ${data.version}`,
		all("input"),
		all("hook") && `${all("hook")} hook`,
		all("clock") && `${all("clock")} clock`,
	]
		.filter(Boolean)
		.join(" · ");
}

function warningsOf(recording) {
	const dropped = recording.lost_events - recording.overwritten_events;

	return [
		dropped && `${plural(dropped, "event")} lost, so the totals are too low.`,
		recording.overwritten_events &&
			"Only the end of the recording is here: " +
				`${plural(recording.overwritten_events, "earlier event")} overwritten.`,
		recording.untraced_tasks &&
			`${plural(recording.untraced_tasks, "task")} not traced: the table was full.`,
		recording.unnamed_files && `${plural(recording.unnamed_files, "file")} not named.`,
		recording.damage &&
			"The file is cut short or damaged, so the totals are too low, and processes " +
				`may have ended unseen. ${recording.first_damage}`,
		recording.hook_note &&
			`The ${recording.hook} hook was used: ${recording.hook_note}`,
	].filter(Boolean);
}

function showWarnings(data) {
	const warnings = data.recordings.flatMap((recording, index) =>
		warningsOf(recording).map((text) =>
			sourceName(data, index) ? `${sourceName(data, index)}: ${text}` : text,
		),
	);

	for (const [count, noun] of [
		[data.openFaults, "fault"],
		[data.openExecs, "exec"],
	]) {
		if (count)
			warnings.push(
				`${plural(count, noun)} had not ended when the recording did.`,
			);
	}
	byId("warnings").append(...warnings.map((text) => html("li", {}, text)));
}

function showTotals(data, choice) {
	const { series } = choice.view;
	const kinds = series.kind;
	const faults = sumSeries(kinds, choice);
	const execs = sumSeries(series.path, choice);
	const failed = choice.view.failedExecs
		.slice(choice.from, choice.to)
		.reduce((a, b) => a + b, 0);
	const slowest = kinds.find((kind) => sumSeries([kind], choice).max === faults.max);
	const rate = Math.round((faults.count / (choice.toNs - choice.fromNs)) * 1e9);
	const ifAny = (text) => (faults.count ? text : "");

	byId("totals").replaceChildren(
		...[
			[
				"Faults",
				formatCount(faults.count),
				ifAny(`about ${formatCount(Number(rate.toPrecision(2)))} a second`),
			],
			[
				"Fault time",
				formatDuration(faults.time),
				ifAny(
					`${formatPercent(faults.blocked, faults.time, 0)} of it blocked`,
				),
			],
			[
				"Median",
				percentileText(data, kinds, choice, 50),
				ifAny(`mean ${formatDuration(faults.time / faults.count)}`),
			],
			[
				"99th percentile",
				percentileText(data, kinds, choice, 99),
				ifAny("1 in 100 took longer"),
			],
			[
				"Slowest",
				formatDuration(faults.count ? faults.max : null),
				ifAny(slowest?.name),
			],
			[
				"Execs",
				formatCount(execs.count),
				execs.count
					? formatDuration(execs.time) +
						(failed ? `, ${formatCount(failed)} failed` : "")
					: "",
			],
		].map(([name, value, note]) =>
			html(
				"div",
				{},
				html("dt", {}, name),
				html("dd.value", {}, value),
				html("dd.note", {}, note),
			),
		),
	);
}

// What to type or to call stands between backquotes.
function adviceParts({ advice }) {
	return advice.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));
}

function findingItem(finding, choice) {
	return html(
		"li",
		{},
		html(
			"p",
			{},
			html("span.muted", {}, unfilteredNote(choice)),
			html("span.finding", {}, finding.text),
		),
		finding.advice && html("p.advice", {}, adviceParts(finding)),
		html("code.command", {}, finding.command),
	);
}

function showSummary(data, choice) {
	showSubject(data);
	showWarnings(data);
	choice.watch(() => {
		showTotals(data, choice);
		byId("findings").replaceChildren(
			...data.findings.map((finding) => findingItem(finding, choice)),
		);
	});
}
