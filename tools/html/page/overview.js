// The first screen: how efficient the run was, and what to fix.
import { card, controls, make, note, notice, swatch, track } from "./dom.js";
import { asBytes, asPercent, asSeconds, asTime, capitalized, counted } from "./format.js";
import { printedBlocks } from "./printed.js";
import { addressOf, nodeAddress } from "./route.js";
import { colourOf, metricWithRole, pathAbove, spreadOf } from "./run.js";
import { dataTable, sortBy } from "./table.js";

const OF_THREADS = { words: "Show the threads", view: "threads" };
const OF_GPUS = { words: "Show the GPUs", view: "devices" }, MOST_GPU_FIGURES = 4;

// By kind of finding: the view with its evidence, and the role of the metric to plot at its node.
const EVIDENCE = {
    shared_cores: { words: "Show the waits for a core", view: "ranks", plot: "core_wait_time" },
    binding: { words: "Show the binding", view: "threads" },
    memory_growth: { words: "Show the memory over time", view: "memory" },
    file_io: { words: "Show the files", view: "files" },
    slowdown: { words: "Show the history", view: "history" },
    dependency: { words: "Show who waits", view: "waiting" },
    moving_imbalance: { words: "Show the critical path", view: "path" },
    small_messages: { words: "Show the messages", view: "messages", role: "calls" },
    polling: { role: "calls" },
    thread_imbalance: { ...OF_THREADS, role: "imbalance_delay" },
    lock_contention: { ...OF_THREADS, role: "lock_delay" },
    idle_threads: { ...OF_THREADS, role: "serial_before" },
    gpu_sharing: OF_GPUS,
    gpu_copies: OF_GPUS,
    gpu_sync: OF_GPUS,
    gpu_imbalance: OF_GPUS,
    gpu_idle: OF_GPUS,
};

export function figure(heading, text, grade, ...children) {
    return make("section", { class: "card figure" }, make("h3", {}, heading),
        make("strong", { class: grade }, text), children);
}

function efficiencyFigure(heading, value, meaning) {
    const grade = value >= 0.8 ? "good" : value >= 0.6 ? "fair" : "bad";
    return figure(heading, asPercent(value), grade, track([grade, 0, value]), note(meaning));
}

function viewLink(run, view, text, choices) {
    return make("a", { href: addressOf({ run: run.index, view, ...choices }) }, text);
}

function communicationFactors(run) {
    const { serialization, transfer } = run.efficiency;
    const doubt = "transfer_error" in run ? ` Estimated, ±${asPercent(run.transfer_error)}.` : "";
    return transfer !== null && [
        efficiencyFigure("Serialization", serialization,
            ["One factor of communication. It is low when ranks wait in turn. ",
                viewLink(run, "waiting", "See who waits")]),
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

function threadEfficiencies({ openmp_efficiency: team }) {
    return team && make("div", { class: "columns figures" },
        efficiencyFigure("OpenMP efficiency", team.parallel,
            "The share of the threads' time outside MPI in which they work: the product of these."),
        efficiencyFigure("Serial code", team.serial_code,
            "It is low when threads idle outside parallel regions."),
        efficiencyFigure("Barriers", team.barriers, "It is low when threads wait for one another."),
        efficiencyFigure("Locks", team.locks,
            "It is low when threads wait for locks and critical sections."));
}

// The second part of the bar is what a shared GPU may have been busy for.
function gpuFigure(heading, { least, most }, meaning) {
    const shares = [...new Set([asPercent(least), asPercent(most)])];
    return figure(heading, shares.join(" to "), null,
        track(["device", 0, least], ["other", least, most]), note(meaning));
}

export function gpuFigures({ gpus }) {
    const used = gpus.filter(gpu => gpu.ranks.length > 0);
    const figureOf = (heading, { busy_share: share, ordinal, host, ranks }) => gpuFigure(heading,
        share, `GPU ${ordinal} of ${host}, ` + (ranks.length > 1
            ? `shared by ${counted(ranks.length, "rank")}.` : `used by rank ${ranks[0]}.`));
    if (used.length <= MOST_GPU_FIGURES) {
        return used.length > 0 &&
            make("div", { class: "columns figures" }, used.map(gpu => figureOf("GPU busy", gpu)));
    }
    sortBy(used, gpu => gpu.busy_share.most, true);
    const mean = bound => used.reduce((sum, gpu) => sum + gpu.busy_share[bound], 0) / used.length;
    return make("div", { class: "columns figures" },
        gpuFigure("Mean GPU busy", { least: mean("least"), most: mean("most") },
            `Over the ${counted(used.length, "GPU")} that the job used.`),
        figureOf("Busiest GPU", used[0]), figureOf("Least busy GPU", used[used.length - 1]));
}

function resources(run) {
    const { peak_resident: peak, outside_mpi: outside } = run;
    return controls(
        peak !== null && viewLink(run, "memory", `Peak memory ${asBytes(peak)}` +
            (run.job_size > 1 ? ` on rank ${run.peak_resident_rank}` : "")),
        Boolean(outside) && viewLink(run, "files", "Blocked outside MPI for " +
            `${asPercent(outside.blocked_seconds / run.run_seconds)} of the run` +
            (run.gpus.length > 0 ? ", which may be waiting for a GPU" : "")));
}

function findingLinks(run, finding, { node: id, before }) {
    const { words, view, plot = "", role } = EVIDENCE[finding.kind] || {}, node = run.nodes[id];
    const choices = view === "ranks" ? { plot, ranks: "" } : {};
    if (!node && !view)
        return viewLink(run, "ranks", "Show the ranks", { plot, ranks: "" });
    const metric = node && metricWithRole(run, before ? "time_before" : role);
    const has = metric && (spreadOf(node, metric) || {}).sum;
    return [Boolean(node) && make("a", { href: nodeAddress(run, node, has ? metric.name : "time") },
        "Show in the call tree"), Boolean(view) && viewLink(run, view, words, choices)];
}

function findingEntry(run, finding, index) {
    const { title, bound } = run.links[index];
    const gain = `${title}: a fix gains ${bound} ${asSeconds(finding.gain_seconds)} ` +
        `(${asPercent(finding.gain_seconds / run.run_seconds)} of the run)`;
    return make("article", { class: "finding" },
        make("h3", {}, `${index + 1}. ${finding.has_gain ? gain : title}`),
        make("p", {}, finding.text),
        !finding.reliable && note("This gain is unreliable, since ranks shared cores."),
        controls(findingLinks(run, finding, run.links[index]),
            make("code", { class: "note" }, finding.evidence)));
}

function findings(run) {
    return card("What to fix",
        run.verdict && make("p", { class: run.healthy ? "good" : null }, run.verdict),
        run.findings.map((finding, index) => findingEntry(run, finding, index)),
        run.findings.length > 1 && note("Gains are estimates, and do not add up."),
        printedBlocks(run, "checks"));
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
    const about = viewLink(run, "about", "Read them");
    const uncovered = [{ own: run.outside, label: capitalized(run.outside_label) },
        { own: run.idle > 0.01 * run.whole ? run.idle : 0, label: capitalized(run.idle_label) }];
    const sampled = node => node.kind.sampled;
    return make("div", {},
        run.warnings.length > 0 &&
            notice(`The profile has ${counted(run.warnings.length, "warning")}. `, about),
        efficiencies(run), threadEfficiencies(run), gpuFigures(run), findings(run),
        resources(run),
        ownTimes(run, "Where the time goes",
            "Each node's time on the main thread without its children, as the mean over ranks.",
            [...run.tree.filter(node => !sampled(node)), ...uncovered]),
        ownTimes(run, "Sampled functions",
            "Each node's sampled time on all threads without its callees, as the mean over ranks.",
            run.tree.filter(sampled)));
}
