// SPDX-License-Identifier: GPL-2.0
// The files that faulted or were read, beside the offset map of the one that is chosen.
/* global byId, tabs, SortableTable, COLUMNS, groupRows, pressableNames, offsetMap */
/* exported showFiles */
"use strict";

const FILE_TABS = [
	{ key: "file", title: "Faults", heading: "File or region", counted: "Faults" },
	{ key: "read", title: "Reads outside faults", heading: "File", counted: "Reads" },
];

function showFiles(data, choice) {
	const available = FILE_TABS.filter(({ key }, i) => !i || choice.whole.series[key].length);
	const showMap = offsetMap(data, choice);
	const mapOf = (series) => choice.view.offsets[series?.file];
	let chosen; // a series; those of one file in other tables and views have the same `file`

	function choose(series) {
		chosen = series;
		showMap(series?.labels[0], mapOf(series));
		showRows();
	}
	const actionOf = ({ series }) => mapOf(series) && (() => choose(series));
	const tables = available.map(
		({ key, heading, counted }) =>
			new SortableTable(
				byId(`${key}-table`),
				[
					pressableNames(heading, actionOf),
					{ ...COLUMNS.count, title: counted },
					COLUMNS.time,
					COLUMNS.share,
					COLUMNS.max,
				],
				`No ${counted.toLowerCase()}.`,
			),
	);

	function showRows() {
		available.forEach(({ key }, i) =>
			tables[i].show(
				groupRows(choice.view.series[key], choice).map((row) => ({
					...row,
					chosen: chosen && row.series.file === chosen.file,
				})),
			),
		);
	}

	tabs(
		byId("file-tabs"),
		available.map(({ title }) => title),
		(index) =>
			available.forEach(({ key }, i) =>
				byId(`${key}-table`).classList.toggle("hide", i !== index),
			),
	);
	choice.watchView(() => {
		const { file, read } = choice.view.series;

		choose([chosen, ...file, ...read].find(mapOf));
	});
	choice.watch(showRows);
}
