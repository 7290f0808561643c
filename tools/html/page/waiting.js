// Who waits where, for whom and why; and the critical path. Times here are in seconds.
import { card, legend, make, note, notice, track } from "./dom.js";
import { asCount, asPercent, asSeconds, counted } from "./format.js";
import { figure } from "./overview.js";
import { nodeAddress } from "./route.js";
import { dataTable, numberColumn } from "./table.js";

const MOST_BLAMED_SITES = 5, WAITING_PAGE = 10;
const MAIN_SHARE = 0.01, LEAST_PART = 0.1, NEARLY_ALL = 0.97;

// MPI_Finalize has no node, and the page may have left one out.
function placeLink(run, { where, node }, metric) {
    return node === null ? where
        : make("a", { href: nodeAddress(run, run.nodes[node], metric) }, where);
}

// "rank 3", or "ranks 3 (40.0%), 0 (20.0%) and others". `ranks` are the few with most of `whole`.
function leadingRanks(ranks, whole) {
    if (!ranks.length)
        return "-";
    if (ranks[0].seconds >= NEARLY_ALL * whole)
        return `rank ${ranks[0].rank}`;
    const named = ranks.map(({ rank, seconds }) => `${rank} (${asPercent(seconds / whole)})`);
    const held = ranks.reduce((sum, { seconds }) => sum + seconds, 0);
    if (held < 0.25 * whole)
        return `many ranks, led by ${named[0]}`;
    return `ranks ${named.join(", ")}${held < NEARLY_ALL * whole ? " and others" : ""}`;
}

function certainty({ waiting, complete }) {
    const { measured, calls, calls_seen: seen, calls_unmatched: unmatched } = waiting;
    return [
        measured ? note(`Measured, from every call${complete ? "" : " that ended"}.`)
            : notice(`These are estimates, from ${asCount(seen)} of ` +
                `${counted(Math.max(calls, seen), "call")}. pmpiprof --trace measures them.`),
        unmatched > 0.01 * seen &&
            notice(`The partners of ${asPercent(unmatched / seen)} of the calls were not found.`),
        waiting.ranks_not_analysed > 0 && notice("The figures leave out " +
            `${counted(waiting.ranks_not_analysed, "rank")} with too little data.`)];
}

function plusOrMinus(seconds) {
    return seconds > 0 ? ` ± ${asSeconds(seconds)}` : "";
}

function secondsColumn(heading, key) {
    return numberColumn(heading, row => row[key], asSeconds);
}

function shareColumn() {
    return numberColumn("% run", row => row.share, asPercent);
}

// A bar of `part` and the rest of `whole`, against the longest of `rows`.
function barColumn(rows, part, whole, colours) {
    const longest = Math.max(...rows.map(row => Math.max(whole(row), part(row))));
    return { heading: "", look: "graphic", show: row => track([colours[1], 0, whole(row) / longest],
        [colours[0], 0, part(row) / longest]) };
}

function ranksColumn(whole) {
    return { heading: "Most on", look: "text", show: row => leadingRanks(row.ranks, whole(row)) };
}

function placeColumn(run, heading, metric) {
    return { heading, look: "wide", show: row => placeLink(run, row, metric) };
}

function passageColumn(rows) {
    const words = ({ text, share }) =>
        (share < NEARLY_ALL ? `${asPercent(share)} is ${text}` : text);
    return rows.some(row => row.place) &&
        { heading: "Where that is", look: "wide", show: ({ place }) => place && words(place) };
}

// The list `key` of the run's waiting. Nothing, if it has no rows.
function listCard(run, key, heading, meaning, columns, ...more) {
    const rows = run.waiting[key], leftOut = run.waiting[`${key}_left_out`];
    return rows.length > 0 && card(heading, note(meaning),
        dataTable([...columns, passageColumn(rows)].filter(Boolean), rows,
            { name: key, page: WAITING_PAGE }), more,
        leftOut > 0 && note(`${counted(leftOut, "smaller row")} left out.`));
}

function sitesCard(run) {
    const { sites, measured, ranks, run_seconds: whole } = run.waiting;
    return listCard(run, "sites", "Where ranks wait",
        "Waiting is the part of a call before its partner was ready, and transfer is the rest. " +
        "Times are means over ranks.",
        [placeColumn(run, "Call site", "wait_time"), shareColumn(),
            barColumn(sites, site => site.wait_time, site => site.time, ["wait", "mpi"]),
            secondsColumn("Waiting", "wait_time"),
            (!measured || sites.some(site => site.wait_error >= 0.001 * whole)) &&
                secondsColumn("±", "wait_error"),
            sites.some(site => site.late_receiver_wait > 0) &&
                secondsColumn("Late receiver", "late_receiver_wait"),
            secondsColumn("Transfer", "transfer"), ranksColumn(site => site.wait_time * ranks)],
        legend([["wait", "Waiting"], ["mpi", "Transfer"]]));
}

function blameEntry(run, site) {
    const { listed, waits_for: peers } = site, whole = site.wait_time * run.waiting.ranks;
    const causes = site.because_of
        .filter((cause, index) => !index || cause.seconds >= LEAST_PART * listed);
    return make("article", { class: "blame" },
        make("h3", {}, placeLink(run, site, "wait_time"), " waits for ",
            peers.length ? leadingRanks(peers, listed) : "ranks that are not known",
            site.late_receiver_wait > site.wait_time / 2 && " to post the receive"),
        causes.map(cause => make("p", {},
            `${asPercent(cause.seconds / listed)} is due to the `,
            cause.is_transfer ? "transfer in " : "code before ",
            placeLink(run, cause, cause.is_transfer ? "time" : "caused_wait"),
            ` on ${leadingRanks(cause.ranks, cause.seconds)}.`)),
        listed < (1 - LEAST_PART) * whole && note(
            `These shares are of the ${asPercent(listed / whole)} of its waiting on record.`));
}

function blameCard(run) {
    const least = MAIN_SHARE * run.waiting.run_seconds;
    const sites = run.waiting.sites.filter(site =>
        site.listed > 0 && Math.max(site.max, site.wait_time) >= least);
    return sites.length > 0 && card("For whom, and why",
        sites.slice(0, MOST_BLAMED_SITES).map(site => blameEntry(run, site)));
}

function causesCard(run) {
    const { causes, caused_by_transfer: byTransfer } = run.waiting;
    const heading = "The code that makes them wait";
    if (!causes)
        return card(heading, make("p", {}, `The causes are not known, because ${whyNoPath(run)}.`));
    return listCard(run, "causes", heading,
        "Caused is summed over all ranks that waited, and % run is per rank. In turn is the part " +
        "in which they had no such work of their own, as in a pipeline. Before is the code's own " +
        "time per rank.",
        [placeColumn(run, "The code before", "caused_wait"), shareColumn(),
            barColumn(causes, cause => cause.caused_wait, () => 0, ["code", "code"]),
            secondsColumn("Caused", "caused_wait"), secondsColumn("In turn", "caused_in_turn"),
            secondsColumn("Before", "time_before"), ranksColumn(cause => cause.caused_wait)],
        byTransfer >= MAIN_SHARE * run.waiting.run_seconds * run.ranks && make("p", {},
            `${asSeconds(byTransfer)} of waiting is due to no code, but to the time that MPI ` +
            "calls took."));
}

function whyNoPath(run) {
    return run.complete ? "the ranks had too little data" : "the job left too little data";
}

function shareFigure(run, heading, seconds, colour, meaning) {
    const share = seconds / run.waiting.run_seconds;
    return figure(heading, asPercent(share), null, track([colour, 0, share]), note(meaning));
}

export function waitingView(run) {
    const { waiting } = run;
    if (waiting.absent)
        return make("div", {}, card("Waiting", make("p", {}, waiting.absent)));
    const isExact = waiting.measured && waiting.wait_error < 0.001 * waiting.run_seconds;
    const error = isExact ? 0 : waiting.wait_error;
    return make("div", {},
        make("div", { class: "columns figures" },
            shareFigure(run, "Waiting in MPI calls", waiting.wait_time, "wait",
                `${asSeconds(waiting.wait_time)}${plusOrMinus(error)} for the mean rank.`),
            shareFigure(run, "Idle in MPI_Finalize", waiting.final_wait, "wait",
                `${asSeconds(waiting.final_wait)} until the last rank got there.`)),
        certainty(run), sitesCard(run), blameCard(run), causesCard(run));
}

function pathCard(run, key, { heading, meaning, place, metric, colour }) {
    return listCard(run, key, heading, meaning,
        [placeColumn(run, place, metric), shareColumn(),
            barColumn(run.waiting[key], row => row.on_path, () => 0, [colour, colour]),
            secondsColumn("On path", "on_path"), secondsColumn("Mean", "mean"),
            secondsColumn("Excess", "excess"), ranksColumn(row => row.on_path)]);
}

function pathRanksCard(run) {
    const { by_rank: ranks, run_seconds: whole } = run.waiting;
    return listCard(run, "by_rank", "The path by rank", "The ranks that the path runs through.",
        [{ ...numberColumn("Rank", row => row.rank, String), ascends: true },
            { heading: "Host", look: "wide", show: row => row.host },
            numberColumn("% run", row => row.on_path / whole, asPercent),
            barColumn(ranks, row => row.on_path, () => 0, ["code", "code"]),
            secondsColumn("On path", "on_path")]);
}

function pathFigures(run) {
    const { waiting } = run;
    return make("div", { class: "columns figures" },
        shareFigure(run, "Code on the path", waiting.code_on_path, "code",
            "The path is the chain of work and messages that never waits. Only what is on it " +
            "can shorten the run."),
        shareFigure(run, "MPI transfer on the path", waiting.transfer_on_path, "mpi",
            waiting.ideal_run !== null && "On a network with no cost, the run would take " +
            `${asSeconds(waiting.ideal_run)}${plusOrMinus(waiting.ideal_error)}.`));
}

export function criticalPathView(run) {
    const { waiting } = run;
    if (waiting.absent || !waiting.has_path) {
        return make("div", {}, card("Critical path", make("p", {},
            waiting.absent || `The critical path is not known, because ${whyNoPath(run)}.`)));
    }
    const covered = (waiting.code_on_path + waiting.transfer_on_path) / waiting.run_seconds;
    return make("div", {}, pathFigures(run), certainty(run),
        covered < 0.9 && notice(`The path covers only ${asPercent(covered)} of the run.`),
        waiting.path_error > 0 &&
            note(`A time on the path may be off by ${asSeconds(waiting.path_error)}.`),
        pathCard(run, "code", { heading: "Code on the path", place: "The code before",
            metric: "critical_before", colour: "code",
            meaning: "Mean is the time there per rank, on the path or off it. Excess is what the " +
                "path has above that: about what spreading or overlapping it could gain." }),
        pathCard(run, "regions", { heading: "The same code, by region", place: "Region",
            metric: "critical_time", colour: "region",
            meaning: "A region counts without what is nested in it. Without --trace, its time on " +
                "the path is estimated from the MPI calls around it." }),
        pathCard(run, "transfer", { heading: "MPI on the path", place: "Transfer in",
            metric: "critical_time", colour: "mpi",
            meaning: "The part of these calls that is no waiting." }),
        pathRanksCard(run));
}
