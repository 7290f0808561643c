// Finds a node of one profile in another, though lines and offsets may have moved between them.
import { kept } from "./route.js";
import { ancestorsOf, runAt } from "./run.js";

// Without their places, and in the order of those: by length first, so that line 9 is before 10.
function namesakes(nodes, { kind, name, label }) {
    const same = nodes.filter(node =>
        node.kind.name === kind.name && (node.name || node.label) === (name || label));
    return same.sort((a, b) =>
        a.label.length - b.label.length || (a.label > b.label) - (a.label < b.label));
}

function matchAmong(candidates, node, siblings) {
    const theirs = namesakes(candidates, node), ours = namesakes(siblings, node);
    return theirs.length === ours.length ? theirs[ours.indexOf(node)]
        : theirs.find(({ label }) => label === node.label);
}

// The nearest ancestor stands for a node that `run` lacks.
function counterpart(from, node, run) {
    const roots = ({ nodes }) => nodes.filter(({ parent }) => !parent);
    let found = null;
    for (const step of [...ancestorsOf(node), node]) {
        const next = matchAmong(found ? found.children : roots(run), step,
            step.parent ? step.parent.children : roots(from));
        if (!next)
            break;
        found = next;
    }
    return found;
}

// The node of `run` for the one that the address has under `key`; or null.
export function keptNode(key, run) {
    const [, index, id] = /^(\d+)\.(\d+)$/.exec(kept(key)) || [];
    const from = runAt(Number(index)), node = from && from.nodes[id];
    if (!node)
        return null;
    return from === run ? node : counterpart(from, node, run);
}
