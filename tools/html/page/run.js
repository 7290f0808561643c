// One profile, as the C files beside this folder write it, and what is worked out of it.

const CHAIN_SLACK = 0.001, runsRead = new Map();

export function readJson(id) {
    return JSON.parse(document.getElementById(id).textContent);
}

// A function shares the row of its only child, if that has about all of its time. Rows nest by `up`
// and `down`, as nodes do by `parent` and `children`.
function joinChains(run) {
    const time = metricWithRole(run, "time");
    const timeOf = node => Number((spreadOf(node, time) || { sum: 0 }).sum);
    for (const node of run.nodes) {
        const { parent, children: [child, second] } = node;
        node.joins = Boolean(node.link && child && !second) &&
            (child.kind.derived || child.kind.call) &&
            timeOf(node) - timeOf(child) <= CHAIN_SLACK * run.whole;
        node.up = parent && parent.joins ? parent.up : parent;
        Object.assign(node, { down: [], depth: node.up ? node.up.depth + 1 : 0 });
        if (node.up && !node.joins)
            node.up.down.push(node);
    }
}

function readRun(index) {
    const run = Object.assign(readJson(`run-${index}`), { index });
    run.metrics.forEach((metric, number) => Object.assign(metric,
        { number, is_estimate: metric.is_inferred && run.waiting.measured === false }));
    run.nodes.forEach((node, id) => {
        const parent = node.parent === null ? null : run.nodes[node.parent];
        Object.assign(node, { id, parent, children: [] });
        node.kind = run.kinds[node.kind];
        node.brief = node.brief || node.label;
        if (parent)
            parent.children.push(node);
    });
    run.tree = run.nodes.filter(node => node.kind.in_tree);
    joinChains(run);
    return run;
}

// Undefined if the page has no such profile.
export function runAt(index) {
    if (!runsRead.has(index) && document.getElementById(`run-${index}`))
        runsRead.set(index, readRun(index));
    return runsRead.get(index);
}

// The node whose row shows this one.
export function rowOf(node) {
    while (node && node.joins)
        [node] = node.children;
    return node;
}

// The functions that share the node's row, outermost first.
export function chainOf(node) {
    const chain = [];
    for (let up = node.parent; up && up.joins; up = up.parent)
        chain.push(up);
    return chain.reverse();
}

export function totalNumber(run, name) {
    return run.totals.findIndex(total => total.name === name);
}

export function metricWithRole(run, role) {
    return run.metrics.find(metric => metric.role === role);
}

// The metrics that some node has a value of, or that could not be measured at all.
export function metricsInUse(run) {
    const used = new Set(run.nodes.flatMap(node => node.spreads.map(spread => spread[0])));
    return run.metrics.filter(metric =>
        used.has(metric.number) || !metric.ranks || metric.role === "time");
}

// The metric that stands for `metric` at the node, such as sample_time for time at a sampled frame.
export function metricFor(run, node, metric) {
    const standsIn = metric.role === "time" && "stand_in" in node;
    return run.metrics[standsIn ? node.stand_in : node.kind.shown[metric.number]] || metric;
}

// Null where no rank measured the metric. Where only the sum is known, `max` and its like are null.
export function spreadOf(node, metric) {
    const found = node.spreads.find(spread => spread[0] === metric.number);
    if (!metric.ranks || node.kind.shown[metric.number] === null || (!found && node.kind.sampled))
        return null;
    const [, sum, min = null, max = null, minRank = null, maxRank = null, deviation = null,
        values] = found || [0, 0, 0, 0, null, null, 0];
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

export function colourOf({ kind = {}, in_mpi: inMpi, own_code: isOwn }) {
    const traits = { mpi: kind.mpi || inMpi, own: isOwn, library: isOwn === false,
        before: kind.derived, sample: kind.sampled, device: kind.own_clock, region: kind.source,
        kernel: kind.parallel };
    return Object.keys(traits).find(colour => traits[colour]) || "other";
}

export function kindsLegend(nodes) {
    const used = new Set(nodes.map(colourOf));
    return [["region", "Region"], ["mpi", "MPI call"], ["kernel", "Kernel or parallel region"],
        ["own", "Your function"], ["library", "A library's function"],
        ["before", "The code before a call"], ["sample", "Sampled function"],
        ["device", "On a device"], ["other", "Other"]]
        .filter(([colour]) => used.has(colour));
}

export function meaningOf(metric) {
    return metric.help && `${metric.help}${metric.own ? ", with the children" : ""}.` +
        (metric.is_estimate ? " It is an estimate: the tab Waiting says how good." : "");
}
