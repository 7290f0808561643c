// All that is known of one node, with the plot of a metric over ranks.
import { button, card, legend, make, note, notice } from "./dom.js";
import { asCount, asExact, asRatio, asTime, asUnit, binName, capitalized, counted }
    from "./format.js";
import { sizesTable } from "./messages.js";
import { rankPlot } from "./rank_plot.js";
import { colourOf, meaningOf, metricFor, pathAbove, spreadOf, valuesOverRanks } from "./run.js";
import { dataTable } from "./table.js";

function describeBin(run, unit, { width, exact, least, mean, most }, index) {
    const name = capitalized(binName(index, width, run.job_size));
    if (mean[index] === null)
        return `${name}: no value`;
    if (exact)
        return `${name}: ${asExact(unit, mean[index])}`;
    const [low, usual, high] = [least, mean, most].map(values => asUnit(unit, values[index]));
    return `${name}: about ${usual}${width > 1 ? `, from ${low} to ${high}` : ""}`;
}

function roundingNotice(run, metric, width) {
    const binned = width > 1 ? `in bins of ${counted(width, "rank")}, and ` : "";
    return notice(`To keep the page small, these values are ${binned}rounded to 0.4% of their ` +
        `range. The ${counted(run.exact_nodes, "node")} with the most time keep every value, and ` +
        `h5-report ranks --node NAME --metric ${metric.name} shows those of any node.`);
}

function plotOverRanks(run, node, metric) {
    const spread = spreadOf(node, metric);
    if (!spread)
        return make("p", {}, `${metric.name} was not measured here.`);
    if (run.only_statistics)
        return make("p", {}, "The .cali file has only statistics, and no values of single ranks.");
    if (spread.max === null)
        return make("p", {}, "Only the sum is known here, since the job passed max_rows.");
    if (!spread.values) {
        const who = metric.ranks < run.job_size ? "every rank that measured it" : "every rank";
        return make("p", {}, `${metric.name} is ${asExact(metric.unit, spread.max)} on ${who}.`);
    }
    const values = valuesOverRanks(run, spread);
    const plot = rankPlot({
        label: `${metric.name} over ranks`,
        key: "tree.ranks",
        unit: metric.unit,
        width: values.width,
        leading: values.most,
        layers: [{ values: values.most, colour: "code-pale", fold: "max" },
            { values: values.mean, colour: "code-mid", fold: "mean" },
            { values: values.least, colour: "code", fold: "min" }],
        describe: index => describeBin(run, metric.unit, values, index),
    });
    const shades = [["code", "Least"], ["code-mid", "Mean"],
        ["code-pale", "Greatest, of the ranks in a bar"]];
    return [(values.width > 1 || run.job_size > 256) && legend(shades), plot,
        !values.exact && roundingNotice(run, metric, values.width),
        run.ranks_without_rows > 0 && notice("The profile keeps no values by node for " +
            `${counted(run.ranks_without_rows, "rank")}. The statistics cover all ranks.`)];
}

function metricsTable(run, node, setMetric) {
    const rows = node.spreads.map(([number]) => run.metrics[number])
        .map(metric => ({ metric, ...spreadOf(node, metric) }));
    const column = (heading, part, rank) => ({
        heading,
        hint: row => asExact(row.metric.unit, row[part]),
        show: row => [asUnit(row.metric.unit, row[part]), Boolean(rank) && run.ranks > 1 &&
            row[rank] !== null &&
            make("span", { class: "note" }, ` (${row[rank]})`)],
    });
    return rows.length > 0 && dataTable([
        { heading: "Metric", look: "text", hint: row => meaningOf(row.metric),
            show: row => button(row.metric.name, () => setMetric(row.metric)) },
        { ...column("Sum", "sum"), show: ({ metric, sum }) =>
            (metric.is_peak ? "-" : asUnit(metric.unit, sum)) },
        column("Mean", "mean"), column("Min (rank)", "min", "minRank"),
        column("Max (rank)", "max", "maxRank"), column("Stddev", "deviation"),
    ], rows);
}

function nodeFacts(run, node) {
    const kind = { mpi: node.kind.mpi && "MPI call", own: "your function",
        library: "a library's function", before: "the code before a call",
        sample: "sampled function" }[colourOf(node)] || node.kind.name;
    const [shortest, usual, longest] = (node.visit || []).map(asTime);
    return note(capitalized(kind.replace("_", " ")), node.parent && ` in ${pathAbove(node)}`,
        "ranks" in node ? `, on ${asCount(node.ranks)} of ${counted(run.ranks, "rank")}. ` : ". ",
        Boolean(usual) && `One visit takes ${usual} on average, from ${shortest} to ${longest}. `,
        run.ratios.map((ratio, index) => node.ratios[index] !== null &&
            `${ratio.heading} (${ratio.meaning}): ${asRatio(ratio, node.ratios[index])}. `));
}

export function nodeCard(run, node, chosen, setMetric) {
    const metric = metricFor(run, node, chosen);
    return card(node.label, nodeFacts(run, node),
        make("div", { class: "columns" },
            make("div", { class: "plot" }, make("h3", {}, `${metric.name} over ranks`),
                plotOverRanks(run, node, metric)),
            make("div", {}, metricsTable(run, node, setMetric),
                Boolean(node.sizes) && sizesTable(run, node.sizes))));
}
