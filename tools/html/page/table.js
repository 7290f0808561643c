// A table that sorts, and shows its rows a page at a time.
import { button, controls, fill, make, note } from "./dom.js";
import { asCount } from "./format.js";
import { keep, kept } from "./route.js";

// Sorts in place. A missing value comes last in either direction.
export function sortBy(items, key, descending) {
    const keys = new Map(items.map(item => [item, key(item)]));
    return items.sort((left, right) => {
        const a = keys.get(left), b = keys.get(right);
        if (a === null || b === null)
            return (a === null) - (b === null);
        return ((a > b) - (a < b)) * (descending ? -1 : 1);
    });
}

// The order that the address has under `key`. It has no column unless the reader chose one.
export function keptOrder(key, columns) {
    const descending = kept(key).startsWith("-"), heading = kept(key).slice(Number(descending));
    return { key, descending,
        column: columns.find(column => column.key && column.heading === heading) };
}

// Numbers sort downwards first. This changes `order`, and keeps it.
export function sortHeading(column, order, sorted) {
    const sort = () => {
        order.descending = order.column === column ? !order.descending : !column.ascends;
        order.column = column;
        keep(order.key, (order.descending ? "-" : "") + column.heading);
        sorted();
    };
    return column.key ? button(column.heading, sort) : column.heading;
}

export function markOrder(headings, columns, order) {
    headings.forEach((heading, index) => {
        if (columns[index] === order.column)
            heading.setAttribute("aria-sort", order.descending ? "descending" : "ascending");
        else
            heading.removeAttribute("aria-sort");
    });
}

// A column has a `heading` and `show(row)`. It may have `key(row)` to sort by, `ascends`,
// `hint(row)` for a tooltip, and a `look` from page.css. A table that sorts needs a `name`.
export function dataTable(columns, allRows, { name, page = 25 } = {}) {
    const rows = [...allRows], order = keptOrder(`${name}.sort`, columns);
    const body = make("tbody"), foot = controls();
    let shown = page;
    const cell = (row, { look = null, hint, show }) =>
        make("td", { class: look, title: hint ? hint(row) : null }, show(row));
    const more = button("Show more", () => {
        shown *= 2;
        render();
    });
    const count = note();
    const headings = columns.map(column =>
        make("th", { class: column.look || null }, sortHeading(column, order, render)));

    function render() {
        if (order.column)
            sortBy(rows, order.column.key, order.descending);
        markOrder(headings, columns, order);
        fill(body, rows.slice(0, shown).map(row =>
            make("tr", {}, columns.map(column => cell(row, column)))));
        fill(count, `${asCount(shown)} of ${asCount(rows.length)} rows`);
        foot.hidden = shown >= rows.length;
    }

    render();
    return make("div", {},
        make("div", { class: "scroller" },
            make("table", {}, make("thead", {}, make("tr", {}, headings)), body)),
        fill(foot, more, count));
}

// A column of numbers, each of which `value(row)` gives and `spell` turns into text.
export function numberColumn(heading, value, spell) {
    const key = row => (value(row) === null ? null : Number(value(row)));
    return { heading, key, show: row => spell(value(row)) };
}

export function textColumn(heading, value, look = "wide") {
    return { heading, key: value, show: value, look, ascends: true };
}
