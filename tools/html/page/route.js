// Where the reader is lives in the address, so that links and the Back button work.

export function currentRoute() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function addressOf(route) {
    return `#${new URLSearchParams(route)}`;
}

export function nodeAddress(run, node, metric = "time") {
    return addressOf({ run: run.index, view: "tree", node: node.id, metric });
}
