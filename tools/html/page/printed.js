// Shows what a text view prints, as paragraphs and tables. printed.c writes its lines.
import { card, make, note } from "./dom.js";
import { dataTable } from "./table.js";

const LOOKS = { plain: null, strong: "strong", faint: "note", warning: "notice" };

// The column with the longest text holds the names.
function printedTable({ headings, is_text: isText, rows }) {
    const lengths = headings.map((_, index) =>
        (isText[index] ? Math.max(...rows.map(({ cells }) => (cells[index] || "").length)) : 0));
    const longest = Math.max(...lengths), names = longest > 16 ? lengths.indexOf(longest) : -1;
    return make("div", { class: "printed" }, dataTable(headings.map((heading, index) => ({
        heading,
        look: index === names ? "wide" : isText[index] ? "text" : null,
        show: ({ cells, style }) => make("span", { class: LOOKS[style] }, cells[index] || ""),
    })), rows));
}

export function printedBlocks(run, view) {
    const blocks = [];
    for (const line of run.printed[view]) {
        if (line.cells)
            blocks[blocks.length - 1].rows.push(line);
        else
            blocks.push({ ...line, rows: [] });
    }
    return blocks.map(block => (block.headings ? printedTable(block)
        : make("p", { class: LOOKS[block.style] }, block.text)));
}

export function printedCard(run, view, heading) {
    return card(heading, note("What ", make("code", {}, `h5-report ${view}`), " says."),
        printedBlocks(run, view));
}

export function threadsView(run) {
    return make("div", {}, printedCard(run, "threads", "OpenMP"),
        printedCard(run, "binding", "Binding"));
}
