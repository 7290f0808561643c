// Speed-up and efficiency over numbers of ranks. docs/compare.md has the data.
import { keptChooser } from "./choices.js";
import { TERM_MEANING, linkTerms, termCards, whereColumn, whyCard } from "./diff.js";
import { card, controls, fill, legend, make, makeSvg, note } from "./dom.js";
import { asCount, asPercent, asSeconds, counted } from "./format.js";
import { dataTable, numberColumn, textColumn } from "./table.js";

const CHART = { width: 560, height: 270, left: 58, right: 536, top: 12, bottom: 226 };

// `y` has the `ticks`, how to `spell` a value, and where it lies: `along` is linear in the plot.
function scalingChart(label, runs, measured, ideal, y) {
    const between = (value, low, high, from, to) =>
        from + (to - from) * (value - low) / (high - low);
    const xOf = ranks => between(Math.log(ranks), Math.log(runs[0].ranks),
        Math.log(runs[runs.length - 1].ranks), CHART.left + 14, CHART.right);
    const yOf = value => between(y.along(value), y.along(y.ticks[0]),
        y.along(y.ticks[y.ticks.length - 1]), CHART.bottom, CHART.top);
    const text = (x, top, anchor, words) =>
        makeSvg("text", { x, y: top + 4, "text-anchor": anchor }, words);
    const line = (look, value) => makeSvg("polyline",
        { class: look, points: runs.map(run => `${xOf(run.ranks)},${yOf(value(run))}`).join(" ") });
    let labelled = -Infinity;
    const rankLabel = ({ ranks }) => {
        if (xOf(ranks) < labelled + 44)
            return null;
        labelled = xOf(ranks);
        return text(labelled, CHART.bottom + 14, "middle", asCount(ranks));
    };
    const viewBox = `0 0 ${CHART.width} ${CHART.height}`;
    return makeSvg("svg", { viewBox, role: "img", "aria-label": label },
        y.ticks.map(tick => [text(CHART.left - 8, yOf(tick), "end", y.spell(tick)), makeSvg("line",
            { class: "grid", x1: CHART.left, x2: CHART.width, y1: yOf(tick), y2: yOf(tick) })]),
        runs.map(rankLabel),
        text((CHART.left + CHART.right) / 2, CHART.bottom + 33, "middle", "ranks"),
        line("ideal", ideal), line("measured", measured),
        runs.map(run => makeSvg("circle", { cx: xOf(run.ranks), cy: yOf(measured(run)), r: 4.5 },
            makeSvg("title", {}, `${counted(run.ranks, "rank")}: ${y.spell(measured(run))}`))));
}

function asSpeedup(value) {
    return value.toFixed(2);
}

function speedupChart(runs) {
    const ideal = run => run.ranks / runs[0].ranks;
    const powers = runs.flatMap(run => [run.speedup, ideal(run)]).map(Math.log2);
    const low = Math.floor(Math.min(...powers)), range = Math.ceil(Math.max(...powers)) - low;
    const step = Math.ceil(range / 7);
    const ticks = Array.from({ length: Math.ceil(range / step) + 1 },
        (_, i) => 2 ** (low + i * step));
    return scalingChart("Speed-up", runs, run => run.speedup, ideal, { ticks, along: Math.log,
        spell: value => (Number.isInteger(value) ? asCount(value) : asSpeedup(value)) });
}

function efficiencyChart(runs) {
    const step = Math.ceil(Math.max(...runs.map(run => run.efficiency))) / 4;
    return scalingChart("Efficiency", runs, run => run.efficiency, () => 1,
        { ticks: [0, 1, 2, 3, 4].map(i => i * step), along: Number, spell: asPercent });
}

function lossColumns(runs, waits) {
    return [
        { ...numberColumn("Lost", loss => loss.lost_seconds, asSeconds),
            show: loss => asSeconds(loss.lost_seconds) + (loss.guess ? "?" : "") },
        waits && numberColumn("Awaited",
            loss => (loss.caused_seconds >= 1e-9 ? loss.caused_seconds : null), asSeconds),
        numberColumn("Stops at", loss => loss.stops_at, asCount),
        ...runs.map((run, index) =>
            numberColumn(counted(run.ranks, "rank"), loss => loss.seconds[index], asSeconds)),
        whereColumn(),
    ].filter(Boolean);
}

function runsTable(runs) {
    return dataTable([
        numberColumn("Ranks", run => run.ranks, asCount),
        numberColumn("Run", run => run.seconds, asSeconds),
        numberColumn("Speed-up", run => run.speedup, asSpeedup),
        numberColumn("Efficiency", run => run.efficiency, asPercent),
        textColumn("Profile", run => run.profile + (run.complete ? "" : " (incomplete)") +
            (run.repeats > 1 ? ` (the fastest of ${run.repeats})` : "")),
    ], runs, { name: "runs" });
}

function scalingCards(contents, { scaling, runs, nodes, statements, stops_at: stopsAt }) {
    const waits = statements.some(statement => statement.heading === "Effect");
    const last = runs[runs.length - 1], limit = asPercent(contents.least_efficiency);
    const verdict = `From ${asCount(runs[0].ranks)} to ${counted(last.ranks, "rank")}: ` +
        `speed-up ${asSpeedup(last.speedup)}, efficiency ${asPercent(last.efficiency)}`;
    const key = () => legend([["code", "Measured"], ["other", "Perfect scaling"]]);
    return [
        card(verdict,
            stopsAt && make("p", { class: "bad" },
                `Efficiency is below ${limit} from ${counted(stopsAt, "rank")} on.`),
            make("div", { class: "columns" },
                make("div", {}, make("h3", {}, "Speed-up"), speedupChart(runs), key()),
                make("div", {}, make("h3", {}, "Efficiency"), efficiencyChart(runs), key())),
            runsTable(runs)),
        whyCard(statements),
        termCards(linkTerms(nodes, contents.links[scaling]), contents.terms, "What stops scaling",
            "Lost is the time beyond perfect scaling in the largest run. Waiting counts for the " +
            "code that causes it, and not for the call that waits. A node stops at the " +
            `ranks from which its efficiency stays below ${limit}. ${TERM_MEANING}`,
            lossColumns(runs, waits)),
    ];
}

export function scalingView(contents) {
    const kinds = ["strong", "weak"], cards = make("div");
    return make("div", {},
        controls(keptChooser("scaling", "Scaling", kinds,
            index => fill(cards, scalingCards(contents, contents[kinds[index]]))),
        note("Strong: every run solves the same problem. Weak: the problem grows with the ranks.")),
        cards);
}
