// The first screen: how efficient the run was, and what to fix.
import { card, controls, make, note, notice, swatch, track } from "./dom.js";
import { asPercent, asSeconds, asTime, capitalized, counted } from "./format.js";
import { addressOf, nodeAddress } from "./route.js";
import { colourOf, pathAbove } from "./run.js";
import { dataTable, sortBy } from "./table.js";

export function figure(heading, text, grade, ...children) {
    return make("section", { class: "card figure" }, make("h3", {}, heading),
        make("strong", { class: grade }, text), children);
}

function efficiencyFigure(heading, value, meaning) {
    const grade = value >= 0.8 ? "good" : value >= 0.6 ? "fair" : "bad";
    return figure(heading, asPercent(value), grade, track([grade, 0, value]), note(meaning));
}

function communicationFactors(run) {
    const { serialization, transfer } = run.efficiency;
    const doubt = "transfer_error" in run ? ` Estimated, ±${asPercent(run.transfer_error)}.` : "";
    const link = (view, text) => make("a", { href: addressOf({ run: run.index, view }) }, text);
    return transfer !== null && [
        efficiencyFigure("Serialization", serialization,
            ["One factor of communication. It is low when ranks wait in turn. ",
                link("waiting", "See who waits")]),
        efficiencyFigure("Transfer", transfer,
            `The other factor. It is low when moving the data takes long.${doubt}`)];
}

function efficiencies(run) {
    const { efficiency, efficiency_absent: absent } = run;
    if (!efficiency)
        return card("Efficiency", make("p", {}, `Not known, because ${absent}.`));
    return make("div", { class: "columns figures" },
        efficiencyFigure("Parallel efficiency", efficiency.parallel,
            "The share of all ranks' time spent outside MPI: load balance times communication."),
        efficiencyFigure("Load balance", efficiency.load_balance,
            "The mean rank's work over the busiest rank's. It is low when ranks wait for one."),
        efficiencyFigure("Communication", efficiency.communication,
            "The busiest rank's work over the run. It is low when even that rank is in MPI."),
        communicationFactors(run));
}

function findingEntry(run, finding, index) {
    const { title, bound, node, before } = run.links[index];
    const gain = `${title}: a fix gains ${bound} ${asSeconds(finding.gain_seconds)} ` +
        `(${asPercent(finding.gain_seconds / run.run_seconds)} of the run)`;
    const link = node === null
        ? make("a", { href: addressOf({ run: run.index, view: "ranks" }) }, "Show the ranks")
        : make("a", { href: nodeAddress(run, run.nodes[node], before ? "time_before" : "time") },
            "Show in the call tree");
    return make("article", { class: "finding" },
        make("h3", {}, `${index + 1}. ${finding.has_gain ? gain : title}`),
        make("p", {}, finding.text),
        !finding.reliable && note("This gain is unreliable, since ranks shared cores."),
        controls(link, make("code", { class: "note" }, finding.evidence)));
}

function checks(run) {
    const made = run.checks.filter(check => check.checked).map(check => check.what);
    const others = run.checks.filter(check => !check.checked)
        .map(check => `${check.what} (${check.reason})`);
    return made.length > 0 && [note(`Looked for: ${made.join(", ")}.`),
        others.length > 0 && note(`Not looked for: ${others.join("; ")}.`)];
}

function findings(run) {
    return card("What to fix",
        run.verdict && make("p", { class: run.healthy ? "good" : null }, run.verdict),
        run.findings.map((finding, index) => findingEntry(run, finding, index)),
        checks(run),
        run.findings.length > 1 && note("Gains are estimates, and do not add up."));
}

function ownTimes(run, heading, meaning, nodes) {
    const rows = sortBy(nodes.filter(node => node.own > 0), node => node.own, true).slice(0, 10);
    const where = node => (node.kind
        ? [swatch(colourOf(node)), make("a", { href: nodeAddress(run, node) }, node.label),
            node.parent && make("span", { class: "note" }, `  in ${pathAbove(node)}`)]
        : [swatch("other"), node.label]);
    return rows.length > 0 && card(heading, note(meaning), dataTable([
        { heading: "% run", show: node => asPercent(node.own / run.whole) },
        { heading: "", look: "graphic",
            show: node => track([colourOf(node), 0, node.own / rows[0].own]) },
        { heading: "Time", show: node => asTime(node.own / run.ranks) },
        { heading: "Where", look: "wide", show: where },
    ], rows));
}

export function overviewView(run) {
    const about = make("a", { href: addressOf({ run: run.index, view: "about" }) }, "Read them");
    const uncovered = [{ own: run.outside, label: "Outside every region and MPI call" },
        { own: run.idle > 0.01 * run.whole ? run.idle : 0, label: capitalized(run.idle_label) }];
    const sampled = node => node.kind.sampled;
    return make("div", {},
        run.warnings.length > 0 &&
            notice(`The profile has ${counted(run.warnings.length, "warning")}. `, about),
        efficiencies(run), findings(run),
        ownTimes(run, "Where the time goes",
            "Each path's time on the main thread without its children, as the mean over ranks.",
            [...run.tree.filter(node => !sampled(node)), ...uncovered]),
        ownTimes(run, "Sampled functions",
            "Each path's sampled time on all threads without its callees, as the mean over ranks.",
            run.tree.filter(sampled)));
}
