// SPDX-License-Identifier: GPL-2.0
// Which offsets of one file faulted, and when.
/* global byId, html, legendItems, emptyNote, formatCount, formatSize, plural, Marks, plot */
/* global timeChart */
/* exported offsetMap */
"use strict";

// `cells` has three numbers a cell: how far it is past the one before, its faults and its reads.
function offsetCells({ cells, rows }) {
	const decoded = [];

	for (let i = 0, index = 0; i < cells.length; i += 3) {
		index += cells[i];
		decoded.push({ slot: Math.floor(index / rows), row: index % rows,
			faults: cells[i + 1], reads: cells[i + 2] });
	}
	return decoded;
}

function offsetPlot(data, offsets) {
	const cells = offsetCells(offsets);
	const most = Math.max(...cells.map((cell) => cell.faults));
	const marks = new Marks(data.slots.count, offsets.rows);
	const edge = (row) => formatSize(row * offsets.rowBytes).replace(/\.0+ /, " ");
	const step = 2 ** Math.max(0, Math.ceil(Math.log2(offsets.rows / 6)));
	const ticks = [];

	for (const cell of cells) {
		marks.addCell(cell.slot, cell.row, data.kindColors[cell.reads ? "file-io" : "file"],
			cell.faults, most);
	}
	for (let row = 0; row <= offsets.rows; row += step)
		ticks.push([row, edge(row)]);

	function describe(slot, row) {
		const here = cells.filter((cell) => cell.slot === slot && (row ?? cell.row) === cell.row);
		const sum = (key) => here.reduce((total, cell) => total + cell[key], 0);

		return [row !== null && `offsets ${edge(row)} to ${edge(row + 1)}`,
			`${plural(sum("faults"), "fault")}, ${formatCount(sum("reads"))} read from disk`];
	}
	return plot({ marks, height: 250, ticks, describe });
}

// Gives a function that shows the map of a file's series, which may be undefined.
function offsetMap(data, range) {
	const chart = timeChart(range, "Offsets over time", 5);
	const legend = html("div.legend", {}, legendItems([
		["some read from disk", data.kindColors["file-io"]], ["none read", data.kindColors.file]]));

	return (series) => {
		const offsets = series?.offsets;

		if (!offsets) {
			byId("offset-map").replaceChildren(emptyNote(series ?
				"The report has room for the maps of only its costliest files." :
				"No fault was in a file."));
			return;
		}
		chart.show([offsetPlot(data, offsets)]);
		byId("offset-map").replaceChildren(html("figcaption", {},
			html("span.mono", {}, series.name),
			offsets.size > 0 && html("span.muted", {}, ` · ${formatSize(offsets.size)}`)),
		chart.element, legend);
	};
}
