// One profile, as the C files beside this folder write it, and what is worked out of it.

export function readJson(id) {
    return JSON.parse(document.getElementById(id).textContent);
}

export function readRun(index, name) {
    const run = Object.assign(readJson(`run-${index}`), { index, name });
    run.metrics.forEach((metric, number) => Object.assign(metric, { number }));
    run.nodes.forEach((node, id) => {
        const parent = node.parent === null ? null : run.nodes[node.parent];
        Object.assign(node, { id, parent, children: [], depth: parent ? parent.depth + 1 : 0 });
        node.brief = node.brief || node.label;
        if (parent)
            parent.children.push(node);
    });
    run.tree = run.nodes.filter(node => !node.flat);
    run.roots = run.tree.filter(node => !node.parent);
    run.whole = Number(run.totals[totalNumber(run, "run_time")].sum);
    return run;
}

export function totalNumber(run, name) {
    return run.totals.findIndex(total => total.name === name);
}

export function metricNamed(run, name) {
    return run.metrics.find(metric => metric.name === name);
}

// The metrics that some node has a value of, or that could not be measured at all.
export function metricsInUse(run) {
    const used = new Set(run.nodes.flatMap(node => node.spreads.map(spread => spread[0])));
    return run.metrics.filter(metric =>
        used.has(metric.number) || !metric.ranks || metric.name === "time");
}

// A sampled frame has no other time or count than that of its samples.
export function metricFor(run, node, metric) {
    const sampled = { time: "sample_time", calls: "samples" }[metric.name];
    return (node.kind === "sample" && metricNamed(run, sampled)) || metric;
}

// Null where no rank measured the metric.
export function spreadOf(node, metric) {
    const found = node.spreads.find(spread => spread[0] === metric.number);
    if (!metric.ranks || (!found && node.kind === "sample"))
        return null;
    const [, sum, min, max, minRank, maxRank, deviation, values] =
        found || [0, 0, 0, 0, null, null, 0];
    return { sum, min, max, minRank, maxRank, deviation, values, mean: sum / metric.ranks };
}

// The least, mean and greatest value in each bin of `width` ranks. Null is no value.
export function valuesOverRanks(run, spread) {
    if (Array.isArray(spread.values)) {
        const values = spread.values;
        return { width: 1, exact: true, least: values, mean: values, most: values };
    }
    const levels = atob(spread.values), range = spread.max - spread.min;
    const part = offset => Array.from({ length: levels.length / 3 }, (_, bin) => {
        const level = levels.charCodeAt(3 * bin + offset);
        return level === 255 ? null : Number(spread.min) + range * level / 254;
    });
    return { width: run.ranks_per_bin, exact: false, least: part(0), mean: part(1), most: part(2) };
}

export function ancestorsOf(node) {
    const ancestors = [];
    for (let up = node.parent; up; up = up.parent)
        ancestors.push(up);
    return ancestors.reverse();
}

// "main / solve", with the middle of a deep path as a count.
export function pathAbove(node) {
    const labels = ancestorsOf(node).map(ancestor => ancestor.brief);
    if (labels.length > 5)
        labels.splice(1, labels.length - 4, `(${labels.length - 4} more)`);
    return labels.join(" / ");
}

export function colourOf(node) {
    const colours = { region: "region", function: "region", mpi: "mpi", kernel: "kernel",
        parallel: "kernel", sample: "sample" };
    return colours[node.in_mpi ? "mpi" : node.kind] || "other";
}

export function kindsLegend(nodes) {
    const used = new Set(nodes.map(colourOf));
    return [["region", "Region"], ["mpi", "MPI call"], ["kernel", "Kernel or parallel region"],
        ["sample", "Sampled function"], ["other", "Other"]].filter(([colour]) => used.has(colour));
}

export function meaningOf(metric) {
    return {
        calls: "Calls are completed visits.",
        time: "Time is that of all threads, with the children.",
        main_time: "It is the part of the time on the thread that started MPI.",
        self_time: "It is the time less that of the children.",
        time_before: "It runs from the end of the previous MPI call to the start of this one.",
        sample_time: "It is the time by sampling, with the functions called.",
    }[metric.name] || "";
}
