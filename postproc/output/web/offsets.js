// SPDX-License-Identifier: GPL-2.0
// Which offsets of one file faulted, and when.
/* global byId, html, legendItems, emptyNote, formatCount, formatSize, plural, Marks, plot */
/* global timeChart, trimZeros */
/* exported offsetMap */
"use strict";

const FEWEST_SLOTS = 16;

// `cells` has three numbers a cell: how far it is past the one before, its faults and its reads.
function offsetCells({ cells, rows }) {
	const decoded = [];

	for (let i = 0, index = 0; i < cells.length; i += 3) {
		index += cells[i];
		decoded.push({
			slot: Math.floor(index / rows),
			row: index % rows,
			faults: cells[i + 1],
			reads: cells[i + 2],
		});
	}
	return decoded;
}

// The slots in which the file faulted, as [first, count]: often a small part of the recording.
function activeSlots(data, cells) {
	const last = cells.at(-1).slot;
	const margin = Math.max(1, Math.ceil((FEWEST_SLOTS - (last - cells[0].slot)) / 2));
	const first = Math.max(0, cells[0].slot - margin);

	return [first, Math.min(last + margin + 1, data.slots.count) - first];
}

function offsetPlot(data, offsets, cells, [first, count]) {
	const most = Math.max(...cells.map((cell) => cell.faults));
	const marks = new Marks(count, offsets.rows);
	const edge = (row) => trimZeros(formatSize(row * offsets.rowBytes));
	const step = 2 ** Math.max(0, Math.ceil(Math.log2(offsets.rows / 6)));
	const ticks = [];

	for (const cell of cells) {
		marks.addCell(
			cell.slot - first,
			cell.row,
			data.kindColors[cell.reads ? "file-io" : "file"],
			cell.faults,
			most,
		);
	}
	for (let row = 0; row <= offsets.rows; row += step) ticks.push([row, edge(row)]);

	function describe(slot, row) {
		const here = cells.filter(
			(cell) => cell.slot === slot && (row ?? cell.row) === cell.row,
		);
		const sum = (key) => here.reduce((total, cell) => total + cell[key], 0);

		return [
			row !== null && `offsets ${edge(row)} to ${edge(row + 1)}`,
			`${plural(sum("faults"), "fault")}, ${formatCount(sum("reads"))} read from disk`,
		];
	}
	return plot({ marks, height: 266, ticks, describe });
}

// Gives a function that shows the map of a file's series, which may be undefined.
function offsetMap(data, range) {
	const chart = timeChart(range, "Offsets over time", 5);
	const legend = html(
		"div.legend",
		{},
		legendItems([
			["some read from disk", data.kindColors["file-io"]],
			["none read", data.kindColors.file],
		]),
	);

	return (series) => {
		const offsets = series?.offsets;

		if (!offsets) {
			byId("offset-map").replaceChildren(
				emptyNote(
					series
						? "The report has room for the maps of only its costliest files."
						: "No fault was in a file.",
				),
			);
			return;
		}
		const cells = offsetCells(offsets);
		const slots = activeSlots(data, cells);

		chart.show([offsetPlot(data, offsets, cells, slots)], ...slots);
		byId("offset-map").replaceChildren(
			html(
				"figcaption",
				{},
				html("span.mono", {}, series.name),
				offsets.size > 0 &&
					html("span.muted", {}, ` · ${formatSize(offsets.size)}`),
			),
			chart.element,
			legend,
		);
	};
}
