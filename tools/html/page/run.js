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
    const labels = ancestorsOf(node).map(ancestor => ancestor.label);
    if (labels.length > 8)
        labels.splice(2, labels.length - 6, `(${labels.length - 6} more)`);
    return labels.join(" / ");
}

export function colourOf(node) {
    const colours = { region: "code-mid", function: "code-mid", mpi: "mpi", kernel: "kernel",
        parallel: "kernel", sample: "sample" };
    return colours[node.kind] || "other";
}

export function kindsLegend(nodes) {
    const used = new Set(nodes.map(colourOf));
    return [["code-mid", "Region"], ["mpi", "MPI call"], ["kernel", "Kernel or parallel region"],
        ["sample", "Sampled function"], ["other", "Other"]].filter(([colour]) => used.has(colour));
}

export function meaningOf(metric) {
    return {
        calls: "Completed visits.",
        time: "Seconds on all threads, with the children.",
        main_time: "The part of the time on the thread that started MPI.",
        self_time: "Time less that of the children.",
        time_before: "Time from the end of the previous MPI call to the start of this one.",
        sample_time: "Time by sampling, with the functions called.",
    }[metric.name] || "";
}
