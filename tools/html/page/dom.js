// Elements are made here alone, and text enters them only as text: no markup is ever parsed.

// Characters that would hide or reorder the text around them become escapes, as on a terminal.
function visible(text) {
    return String(text).replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, character => {
        const code = character.charCodeAt(0);
        const named = { "\n": "\\n", "\r": "\\r", "\t": "\\t" }[character];
        const digits = code.toString(16).padStart(4, "0");
        return named || (code < 128 ? `\\x${digits.slice(2)}` : `\\u${digits}`);
    });
}

// Children are elements, text or arrays of them. Null and false stand for none.
export function fill(element, ...children) {
    const kept = children.flat(Infinity).filter(child => child !== null && child !== false);
    element.replaceChildren(...kept.map(child => (child instanceof Node ? child : visible(child))));
    return element;
}

function furnish(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name === "style")
            Object.entries(value).forEach(([key, text]) => element.style.setProperty(key, text));
        else if (typeof value === "function")
            element.addEventListener(name, value);
        else if (value !== null)
            element.setAttribute(name, visible(value));
    }
    return fill(element, children);
}

// An attribute that is a function listens to the event of its name.
export function make(tag, attributes = {}, ...children) {
    return furnish(document.createElement(tag), attributes, children);
}

export function makeSvg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    return furnish(element, attributes, children);
}

export function card(heading, ...children) {
    return make("section", { class: "card" }, make("h2", {}, heading), children);
}

export function note(...children) {
    return make("p", { class: "note" }, children);
}

// For what the reader must not miss, such as data that is binned or left out.
export function notice(...children) {
    return make("p", { class: "notice" }, children);
}

export function controls(...children) {
    return make("div", { class: "controls" }, children);
}

export function button(text, click) {
    return make("button", { type: "button", click }, text);
}

// Calls `choose` with the index of the choice.
export function chooser(label, choices, chosen, choose) {
    const select = make("select", { "aria-label": label },
        choices.map(choice => make("option", {}, choice)));
    select.selectedIndex = chosen;
    select.addEventListener("change", () => choose(select.selectedIndex));
    return make("label", {}, `${label} `, select);
}

export function swatch(colour) {
    return make("span", { class: "swatch", style: { background: `var(--${colour})` } });
}

// Each entry is a colour and its meaning.
export function legend(entries) {
    return make("div", { class: "legend note" },
        entries.map(([colour, meaning]) => make("span", {}, swatch(colour), meaning)));
}

// Each piece is a colour, and where it starts and ends between 0 and 1.
export function track(...pieces) {
    const along = part => `${100 * Math.min(Math.max(part || 0, 0), 1)}%`;
    const piece = ([colour, start, end]) => make("span", {
        style: { background: `var(--${colour})`, left: along(start), right: along(1 - (end || 0)) },
    });
    return make("span", { class: "track" }, pieces.map(piece));
}

// Calls the action that is named after the key, if there is one.
export function onKeys(element, actions) {
    element.addEventListener("keydown", event => {
        const action = actions[event.key];
        if (!action || event.target !== element || event.ctrlKey || event.altKey || event.metaKey)
            return;
        event.preventDefault();
        action();
    });
}

// Calls `move` with a step down and a step to the right.
export function onArrows(element, move) {
    onKeys(element, { ArrowUp: () => move(-1, 0), ArrowDown: () => move(1, 0),
        ArrowLeft: () => move(0, -1), ArrowRight: () => move(0, 1) });
}

// For what a plot says of the place at its cursor. A screen reader speaks each change.
export function makeReadout() {
    return make("p", { class: "readout", "aria-live": "polite" });
}
