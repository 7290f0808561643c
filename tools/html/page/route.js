// Where the reader is and what they chose live in the address, so that links, a reload and the Back
// button keep them. A link names only what it changes, and an empty value clears a choice.

// Safari refuses more than 100 changes of the address in 30 seconds.
const WRITES_AT_ONCE = 30, MILLISECONDS_PER_WRITE = 500;

const address = { choices: {}, writesLeft: WRITES_AT_ONCE, isStale: false };

export function addressOf(choices) {
    return `#${new URLSearchParams(choices)}`;
}

// The state marks the entry of the history as one that has all the choices.
function writeAddress() {
    const made = Object.entries(address.choices).filter(([, value]) => value !== "");
    history.replaceState(true, "", addressOf(made));
    address.writesLeft--;
    address.isStale = false;
}

export function kept(key) {
    return address.choices[key] || "";
}

export function keep(key, value) {
    if (kept(key) === value)
        return;
    address.choices[key] = value;
    address.isStale = true;
    if (address.writesLeft > 0)
        writeAddress();
}

// Calls `show` now and whenever the address changes, with the choices of the link that was
// followed. There are none after Back or a reload. The theme is no step to go back over.
export function followAddress(show) {
    const arrive = () => {
        const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
        const isLink = history.state === null, { theme = given.theme || "" } = address.choices;
        address.choices = isLink ? { ...address.choices, ...given } : { ...given, theme };
        writeAddress();
        show(isLink ? given : {});
    };
    const catchUp = () => address.isStale && writeAddress();
    setInterval(() => {
        address.writesLeft = Math.min(address.writesLeft + 1, WRITES_AT_ONCE);
        catchUp();
    }, MILLISECONDS_PER_WRITE);
    addEventListener("click", catchUp, true);
    addEventListener("hashchange", arrive);
    arrive();
}

// With its profile, so that another profile can show the node that matches it.
export function nodeName(runIndex, id) {
    return `${runIndex}.${id}`;
}

// Clears whatever might hide the node or some of its ranks.
export function treeAddress(run, id, metric) {
    return addressOf({ run, view: "tree", node: nodeName(run, id), metric, filter: "", show: "",
        "tree.ranks": "" });
}

export function nodeAddress(run, node, metric = "time") {
    return treeAddress(run.index, node.id, metric);
}
