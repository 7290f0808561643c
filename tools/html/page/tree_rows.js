// Which rows the tree lists, and what their columns hold.
import { track } from "./dom.js";
import { asExact, asPercent, asRatio, asUnit } from "./format.js";
import { chainOf, metricFor, metricWithRole, spreadOf } from "./run.js";
import { numberColumn, sortBy } from "./table.js";

// What can be listed: the tree, its paths side by side, and each kind of row outside it.
export function listingsOf(run) {
    const kinds = new Set(run.nodes.map(node => node.kind).filter(kind => !kind.in_tree));
    return [
        { name: "call tree", nests: true, nodes: run.tree.filter(node => !node.joins) },
        { name: "all paths, flat", nodes: run.tree },
        ...[...kinds].map(kind => ({
            name: `${kind.name.replace("_", " ")}s`,
            nodes: run.nodes.filter(node => node.kind === kind),
        })),
    ];
}

// Against the row's own max, so an even node is all dark, however small it is.
function rangeBar(spread) {
    return Boolean(spread && spread.max) && track(["code-pale", 0, 1],
        ["code-mid", 0, spread.mean / spread.max], ["code", 0, spread.min / spread.max]);
}

// In pixels. Rows are laid out one by one, so they cannot find this out for themselves.
function widthOf({ heading, counts, key, show }, nodes) {
    const greater = (a, b) => (key(b) > key(a) ? b : a);
    const longest = counts && nodes.length ? `${show(nodes.reduce(greater))}.0` : "00.0 MiB";
    return 14 + 8 * Math.max(longest.length, heading.length + 2);
}

// Counters and the like have no time, and show an amount in its place.
export function showsAmounts(metric, nodes) {
    return metric.role === "time" && nodes.some(node => "stand_in" in node);
}

export function rowText(node, nests) {
    return [...(nests ? chainOf(node) : []), node].map(({ label }) => label).join(" > ");
}

export function treeColumns(run, metric, { nodes, nests }) {
    const spreadAt = (node, of = metric) => spreadOf(node, metricFor(run, node, of));
    const statistic = (heading, part, of = metric) => {
        const value = node => spreadAt(node, of) && part(spreadAt(node, of));
        const unitAt = node => metricFor(run, node, of).unit;
        return { ...numberColumn(heading, value),
            show: node => asUnit(unitAt(node), value(node)),
            counts: of.unit === "count" || showsAmounts(of, nodes),
            hint: node => asExact(unitAt(node), value(node)) };
    };
    const overRanks = [
        statistic("Min", spread => spread.min),
        statistic("Max", spread => spread.max),
        numberColumn("Max rank", node => spreadAt(node) && spreadAt(node).maxRank,
            rank => (rank === null ? "-" : rank)),
        statistic("Max-mean", spread => spread.max && Math.max(spread.max - spread.mean, 0)),
        { heading: "Spread", show: node => rangeBar(spreadAt(node)), width: 90 },
    ];
    const share = node => (node.in_run === null || !run.whole ? null : node.in_run / run.whole);
    const isTime = metric.role === "time" && !showsAmounts(metric, nodes);
    return [
        { heading: "Name", key: node => rowText(node, nests).toLowerCase(), ascends: true },
        !showsAmounts(metric, nodes) &&
            { ...numberColumn("% run", share, asPercent), leads: isTime, width: 66 },
        statistic("Calls", spread => spread.sum, metricWithRole(run, "calls")),
        isTime && nodes.some(node => node.children.length) &&
            statistic("Self", spread => spread.mean, metricWithRole(run, "self_time")),
        !isTime && metric.role !== "calls" && !metric.is_peak &&
            statistic("Sum", spread => spread.sum),
        { ...statistic("Mean", spread => spread.mean), leads: true },
        ...(run.ranks > 1 ? overRanks : []),
        ...run.ratios.map((ratio, index) => numberColumn(ratio.heading,
            node => node.ratios[index], value => asRatio(ratio, value))),
    ].filter(Boolean).map(column => ({ width: widthOf(column, nodes), ...column }));
}

// With a filter, the tree keeps what matches, the way down to it, and all below it.
function passing({ nodes, nests }, matches) {
    const hits = new Set(nodes.filter(node => !matches || matches(rowText(node, nests))));
    const listed = new Set(hits);
    if (nests && matches) {
        nodes.forEach(node => listed.has(node.up) && listed.add(node));
        [...nodes].reverse().forEach(node => listed.has(node) && listed.add(node.up));
    }
    return { hits, listed };
}

// The rows from top to bottom. The tree may be too deep for recursion.
export function listRows(listing, matches, order, folded) {
    const { hits, listed } = passing(listing, matches);
    const sorted = nodes =>
        sortBy(nodes.filter(node => listed.has(node)), order.column.key, order.descending);
    if (!listing.nests)
        return { hits, rows: sorted(listing.nodes) };
    const rows = [], waiting = sorted(listing.nodes.filter(node => !node.up)).reverse();
    while (waiting.length) {
        const node = waiting.pop();
        rows.push(node);
        if (!folded.has(node))
            waiting.push(...sorted(node.down).reverse());
    }
    return { hits, rows };
}
