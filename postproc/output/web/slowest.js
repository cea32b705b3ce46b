// SPDX-License-Identifier: GPL-2.0
// The slowest operations, each opening into its story.
/* global byId, html, swatch, pathLabel, stackedBar, emptyNote, tabs, formatDuration, sourceName */
/* global storyBody, stateParts, secondsText, placeOf */
/* exported showSlowest */
"use strict";

const MOST_STORIES = 20;
// By the key under which a story has its row.
const STORY_TABS = { faults: "Faults", execs: "Execs", ops: "Forks, exits and calls" };

function readEntry(entry) {
	const list = Object.keys(STORY_TABS).find((key) => entry.story[key]);
	const [row] = entry.story[list];

	return { ...entry, list, row, type: { faults: "fault", execs: "exec" }[list] ?? row.op };
}

function storyItem(data, entry, longest, processTree) {
	const { type, row, story } = entry;
	const subject = { fault: placeOf(row), exec: row.path ?? "?" }[type] ?? row.file ?? "";
	const item = html(
		"details",
		{},
		html(
			"summary",
			{},
			html("span.number.muted", {}, story.rank),
			html("b.number", {}, row.open && ">", formatDuration(row.duration_ns)),
			html("span.wide", {}, stackedBar(stateParts(row), longest)),
			html(
				"span",
				{},
				row.kind && swatch(data.kindColors[row.kind]),
				row.kind ?? type,
			),
			html(
				"span.wide",
				{},
				row.comm ?? "?",
				html("span.muted", {}, ` ${row.pid}`),
			),
			html("span.wide.mono", {}, story.caller?.function),
			pathLabel(subject),
			html(
				"span.wide.muted",
				{},
				pathLabel(sourceName(data, entry.recording) ?? ""),
			),
			html("span.wide.number.muted", {}, secondsText(row.start_ns)),
		),
	);

	item.addEventListener("toggle", () => item.append(storyBody(data, entry, processTree)), {
		once: true,
	});
	return item;
}

// Past those that a view has kept, the faults that the page happens to have would leave gaps.
function mostShown(choice, list) {
	if (list === "ops") return Infinity;
	return (list === "faults" && choice.isAll && choice.view.slowestKept) || MOST_STORIES;
}

function slowestNote(choice, list) {
	if (choice.isEverything || (choice.isAll && list === "faults"))
		return "Open one to see what happened inside it.";
	if (list === "faults" && choice.view === choice.whole)
		return "One without a number is the slowest in its column of the heat map.";
	return "Only those that are among the slowest of the whole report.";
}

function showSlowest(data, choice, processTree) {
	const entries = data.stories.map(readEntry);
	const lists = Object.keys(STORY_TABS).filter(
		(key) => key === "faults" || entries.some((entry) => entry.list === key),
	);
	let list;

	function isShown(entry) {
		if (entry.list !== list) return false;
		if (choice.isEverything) return entry.story.rank;
		return choice.holds(choice.slotOf(entry.row.start_ns));
	}

	function draw() {
		const shown = choice.view.stories
			.map((index) => entries[index])
			.filter(isShown)
			.sort((a, b) => b.row.duration_ns - a.row.duration_ns)
			.slice(0, mostShown(choice, list));

		byId("slowest-note").textContent = slowestNote(choice, list);
		byId("stories").replaceChildren(
			...shown.map((entry) =>
				storyItem(data, entry, shown[0].row.duration_ns, processTree),
			),
			...(shown.length ? [] : [emptyNote("None.")]),
		);
	}

	byId("stories").classList.toggle("several", data.recordings.length > 1);
	tabs(
		byId("story-tabs"),
		lists.map((key) => STORY_TABS[key]),
		(index) => {
			list = lists[index];
			draw();
		},
	);
	choice.watch(draw);
}
