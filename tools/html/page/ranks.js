// Time per rank, and the other totals.
import { keptChooser } from "./choices.js";
import { card, controls, fill, legend, make, note, notice } from "./dom.js";
import { asCount, asExact, asPercent, asTime, asUnit, binName, capitalized } from "./format.js";
import { rankPlot } from "./rank_plot.js";
import { totalNumber } from "./run.js";
import { dataTable, numberColumn, textColumn } from "./table.js";

const TOTAL_HEADINGS = {
    run_time: "Run", useful_time: "Useful", mpi_time: "In MPI", thread_mpi_time: "Threads in MPI",
    peak_resident: "Peak memory",
    core_wait_time: "Core wait", mpi_calls: "MPI calls", bytes_sent: "Sent",
    bytes_received: "Received", threads: "Threads",
};

function totalByRank(run, name) {
    const number = totalNumber(run, name);
    return run.groups.map(rank => rank && rank.totals[number]);
}

function totalsPlot(run, options, describe) {
    return rankPlot({ ...options, key: "ranks", width: run.ranks_per_group, describe: index => {
        const rank = run.groups[index];
        if (!rank)
            return `${capitalized(binName(index, run.ranks_per_group, run.job_size))}: no data`;
        return `Rank ${rank.id}${rank.host && ` on ${rank.host}`}` +
            `${rank.finished ? "" : " (unfinished)"}: ${describe(index)}`;
    } });
}

function timePlot(run) {
    const [whole, useful, mpi] =
        ["run_time", "useful_time", "mpi_time"].map(name => totalByRank(run, name));
    const layers = [{ values: whole, colour: "mpi", fold: "max" },
        { values: useful, colour: "code-pale", fold: "max" },
        { values: useful, colour: "code", fold: "min" }];
    const colours = [["code", "Useful: outside MPI"], ["mpi", "In MPI"]];
    if (run.groups.length > 256)
        colours.push(["code-pale", "Useful on some of the ranks in a bar"]);
    const options = { label: "Time per rank", unit: "nanoseconds", leading: useful, layers };
    const meaning = "The rank with the most useful time sets the pace, and the others wait in MPI.";
    return [note(meaning), legend(colours), totalsPlot(run, options, index =>
        `${asTime(useful[index])} useful and ${asTime(mpi[index])} in MPI, which is ` +
        `${asPercent(mpi[index] / whole[index])} of its run of ${asTime(whole[index])}`)];
}

export function totalPlot(run, { name, unit }) {
    const values = totalByRank(run, name);
    const layers = [{ values, colour: "code-pale", fold: "max" },
        { values, colour: "code", fold: "min" }];
    return totalsPlot(run, { label: `${name} per rank`, unit, leading: values, layers },
        index => (values[index] === null ? "not measured" : asExact(unit, values[index])));
}

function ranksTable(run) {
    const totals = Object.entries(TOTAL_HEADINGS).flatMap(([name, heading]) => {
        const number = totalNumber(run, name), { unit, sum } = run.totals[number];
        const value = rank => rank.totals[number];
        return sum ? { ...numberColumn(heading, value, total => asUnit(unit, total)),
            hint: rank => asExact(unit, value(rank)) } : [];
    });
    const ranks = run.groups.filter(Boolean);
    return dataTable([
        { ...numberColumn("Rank", rank => rank.id, String), ascends: true },
        run.hosts !== null && textColumn("Host", rank => rank.host, "text"),
        ranks.some(rank => rank.executable !== ranks[0].executable) &&
            textColumn("Executable", rank => rank.executable, "text"),
        !run.complete && textColumn("Finished", rank => (rank.finished ? "yes" : "no"), "text"),
        ...totals,
    ].filter(Boolean), ranks, { name: "totals" });
}

export function ranksView(run) {
    if (run.only_statistics) {
        return card("Over ranks",
            make("p", {}, "The .cali file has only statistics, which the call tree shows."));
    }
    const plot = make("div");
    const plots = run.totals.filter(total => total.sum)
        .map(total => [total.name, () => totalPlot(run, total)]);
    if (run.totals[totalNumber(run, "mpi_time")].sum !== null)
        plots.unshift(["useful and MPI time", () => timePlot(run)]);
    return make("div", {},
        run.ranks_per_group > 1 && notice("To keep the page small, the busiest of every " +
            `${asCount(run.ranks_per_group)} ranks stands for them. h5-report ranks shows all.`),
        card("Over ranks", controls(keptChooser("plot", "Plot", plots.map(([name]) => name),
            index => fill(plot, plots[index] && plots[index][1]()))), plot),
        card("Totals", ranksTable(run)));
}
