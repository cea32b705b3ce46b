// SPDX-License-Identifier: GPL-2.0
// Which offsets of one file faulted or were read, and when.
/* global byId, html, legendItems, emptyNote, formatCount, formatSize, plural, Marks, plot */
/* global timeChart, trimZeros */
/* exported offsetMap */
"use strict";

const FEWEST_SLOTS = 16;
const READ_COLOR = "var(--read)";

/*
 * `cells` has four numbers a cell: how far it is past the one before, its faults, those of them
 * that had to wait for a read, and the bytes that were read from disk.
 */
function offsetCells({ cells, rows }) {
	const decoded = [];

	for (let i = 0, index = 0; i < cells.length; i += 4) {
		const [step, faults, misses, bytesRead] = cells.slice(i, i + 4);

		index += step;
		decoded.push({
			slot: Math.floor(index / rows),
			row: index % rows,
			faults,
			misses,
			bytesRead,
		});
	}
	return decoded;
}

// The slots in which the file was used, as [first, count]: often a small part of the recording.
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

	for (const cell of cells.filter(({ bytesRead }) => bytesRead))
		marks.add(cell.slot - first, cell.row, 1, 1, READ_COLOR);
	for (const cell of cells.filter(({ faults }) => faults)) {
		marks.addCell(
			cell.slot - first,
			cell.row,
			data.kindColors[cell.misses ? "file-io" : "file"],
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
			`${plural(sum("faults"), "fault")}, ${formatCount(sum("misses"))} of them file-io`,
			sum("bytesRead") > 0 && `${formatSize(sum("bytesRead"))} read from disk`,
		];
	}
	const filledRows = (slot) =>
		cells.filter((cell) => cell.slot === slot).map((cell) => cell.row);

	return plot({ marks, height: 266, ticks, describe, filledRows });
}

// Gives a function that shows a file's name and its entry in a view's `offsets`, if it has one.
function offsetMap(data, range) {
	const chart = timeChart(range, "Offsets over time", 4);
	const legend = (cells) =>
		legendItems([
			["faults that read from disk", data.kindColors["file-io"]],
			["other faults", data.kindColors.file],
			...(cells.some((cell) => cell.bytesRead)
				? [["read, with no fault", READ_COLOR]]
				: []),
		]);

	return (name, offsets) => {
		if (!offsets?.rows) {
			byId("offset-map").replaceChildren(
				emptyNote(
					offsets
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
				html("span.mono", {}, name),
				offsets.size > 0 &&
					html("span.muted", {}, ` · ${formatSize(offsets.size)}`),
			),
			chart.element,
			html("div.legend", {}, legend(cells)),
		);
	};
}
