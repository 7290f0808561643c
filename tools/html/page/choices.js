// Controls whose state is kept in the address under `key`. Each calls its action at once, too.
import { chooser, make } from "./dom.js";
import { keep, kept } from "./route.js";

export function keptIndex(key, names, usual = 0) {
    return names.includes(kept(key)) ? names.indexOf(kept(key)) : usual;
}

// Calls `choose` with the index of the choice.
export function keptChooser(key, label, names, choose, usual = 0) {
    const first = keptIndex(key, names, usual);
    choose(first);
    return chooser(label, names, first, index => {
        keep(key, names[index]);
        choose(index);
    });
}

// Calls `search` with a test for text, or with null when the box is empty.
export function searchBox(key, label, search) {
    const apply = () => {
        const words = kept(key).toLowerCase().split(/\s+/).filter(Boolean);
        const matches = text => words.every(word => text.toLowerCase().includes(word));
        search(words.length ? matches : null);
    };
    const input = ({ target }) => {
        keep(key, target.value);
        apply();
    };
    apply();
    const box = make("input", { type: "search", placeholder: label, "aria-label": label, input });
    return Object.assign(box, { value: kept(key) });
}
