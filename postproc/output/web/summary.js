// SPDX-License-Identifier: GPL-2.0
// The top of the report: what was recorded, what was missed, the totals and the findings.
/* global byId, html, formatCount, formatDuration, formatPercent, sumSeries, percentileText */
/* exported showSummary, plural */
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

function showSubject(data) {
	const { recordings } = data;
	const [first] = recordings;
	const all = (key) => listSome(recordings.map((recording) => recording[key]));
	const one = recordings.length === 1;
	const date = new Date(first.startMs);
	const subject = one
		? first.command || first.name
		: `${recordings.length} recordings: ${all("command") || all("name")}`;

	document.title = `${subject} – faultline`;
	byId("subject").textContent = subject;
	byId("facts").textContent = [
		all("host"),
		all("kernel") && `Linux ${all("kernel")}`,
		one && first.cpus && plural(first.cpus, "CPU"),
		one && first.duration !== null && formatDuration(first.duration),
		one && first.startMs && `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`,
		!one && "each counts time from its own start",
		all("trigger") && `written because of ${all("trigger")}`,
		data.filters && `only${data.filters}`,
	]
		.filter(Boolean)
		.join(" · ");
	byId("colophon").textContent = [
		`faultline ${data.version}`,
		all("name"),
		all("hook") && `${all("hook")} hook`,
		all("clock") && `${all("clock")} clock`,
	]
		.filter(Boolean)
		.join(" · ");
}

function showWarnings(data) {
	const warnings = data.recordings.flatMap((recording) =>
		[
			recording.dropped &&
				`${plural(recording.dropped, "event")} lost, so the totals are too low.`,
			recording.overwritten &&
				"Only the end of the recording is here: " +
					`${plural(recording.overwritten, "earlier event")} overwritten.`,
			recording.untraced &&
				`${plural(recording.untraced, "task")} not traced: the table was full.`,
			recording.unnamed &&
				`${plural(recording.unnamed, "file")} not named: the table was full.`,
			recording.damage &&
				`${plural(recording.damage, "damaged part")} of the file skipped.`,
			recording.hookNote &&
				`The ${recording.hook} hook was used: ${recording.hookNote}`,
		]
			.filter(Boolean)
			.map((text) =>
				data.recordings.length > 1 ? `${recording.name}: ${text}` : text,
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

function showTotals(data, range) {
	const { kinds } = data.series;
	const faults = sumSeries(kinds, range);
	const execs = sumSeries(data.series.execs, range);
	const failed = data.failedExecs.slice(range.from, range.to).reduce((a, b) => a + b, 0);
	const slowest = kinds.find((kind) => sumSeries([kind], range).max === faults.max);
	const rate = Math.round((faults.count / (range.toNs - range.fromNs)) * 1e9);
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
				percentileText(data, kinds, range, 50),
				ifAny(`mean ${formatDuration(faults.time / faults.count)}`),
			],
			[
				"99th percentile",
				percentileText(data, kinds, range, 99),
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

function showSummary(data, range) {
	showSubject(data);
	showWarnings(data);
	range.watch(() => {
		showTotals(data, range);
		byId("findings").replaceChildren(
			...data.findings.map((finding) =>
				html(
					"li",
					{},
					html(
						"span",
						{},
						!range.isAll &&
							html("span.muted", {}, "Whole recording: "),
						finding.text,
					),
					html("code.command", {}, finding.command),
				),
			),
		);
	});
}
