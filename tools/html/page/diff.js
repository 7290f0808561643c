// What changed between two runs. docs/compare.md has the data.
import { searchBox } from "./choices.js";
import { card, controls, fill, make, note, notice, track } from "./dom.js";
import { asBytes, asCount, asPercent, asSeconds } from "./format.js";
import { figure } from "./overview.js";
import { treeAddress } from "./route.js";
import { dataTable, numberColumn, textColumn } from "./table.js";

const FEW_TERMS = 12;

export const TERM_MEANING =
    "Times are means over ranks, and a region's is its own, without its children.";

// `links` has an entry for each term: its profile, node and metric, or null.
export function linkTerms(terms, links) {
    return terms.map((term, index) => ({ ...term, link: links[index] }));
}

export function whereColumn() {
    return { ...textColumn("Where", term => term.where), show: ({ where, link }) =>
        (link ? make("a", { href: treeAddress(...link) }, where) : where) };
}

// Terms that cover the same time again, more finely, go in a table of their own.
export function termCards(terms, allTerms, heading, meaning, columns) {
    const isDetail = term => term.part === "sampled" || term.part === "before";
    const termCard = (name, title, text, rows) => {
        const table = make("div");
        const list = matches => fill(table, dataTable(columns,
            rows.filter(row => !matches || matches(row.where)), { name, page: FEW_TERMS }));
        return rows.length > 0 && card(title, note(text),
            controls(searchBox(`${name}.filter`, "Filter by name", list)), table);
    };
    return [
        terms.length < allTerms && notice(`The page has the first ${asCount(terms.length)} of ` +
            `${asCount(allTerms)} rows, largest first. h5-report diff and scaling take --all.`),
        termCard("terms", heading, meaning, terms.filter(term => !isDetail(term))),
        termCard("details", "Within the code", "The time outside MPI once more: by sampled " +
            "function, or by the MPI call that follows.", terms.filter(isDetail)),
    ];
}

function asChange(seconds) {
    return (seconds > 0 ? "+" : "") + asSeconds(seconds);
}

function changeBar(change, most) {
    const end = 0.5 + change.change_seconds / most / 2;
    const colour = { slower: "bad", faster: "good", noise: "other" }[change.trend];
    return track([colour, Math.min(end, 0.5), Math.max(end, 0.5)]);
}

function sideColumn(heading, side, part, spell) {
    const value = change => (change[side] && part in change[side] ? change[side][part] : null);
    return numberColumn(heading, value, spell);
}

function changeColumns(changes) {
    const most = Math.max(...changes.map(change => Math.abs(change.change_seconds)));
    return [
        numberColumn("Change", change => change.change_seconds, asChange),
        { heading: "", look: "graphic", show: change => changeBar(change, most) },
        numberColumn("Old",
            change => (change.old ? change.old.seconds : change.moved_seconds || null), asSeconds),
        sideColumn("New", "new", "seconds", asSeconds),
        textColumn("Verdict", change => change.verdict, "text"),
        whereColumn(),
    ];
}

function countsCard(changes) {
    return changes.length > 0 && card("Changes in calls and bytes, over all ranks", dataTable([
        sideColumn("Old calls", "old", "calls", asCount),
        sideColumn("New calls", "new", "calls", asCount),
        sideColumn("Old bytes", "old", "bytes", asBytes),
        sideColumn("New bytes", "new", "bytes", asBytes),
        whereColumn(),
    ], changes, { name: "counts", page: FEW_TERMS }));
}

function metadataCard(facts) {
    const text = side => fact => (fact[side] === null ? "(none)" : fact[side]);
    return facts.length > 0 && card("Changes in metadata", dataTable([
        textColumn("Name", fact => (fact.scope === "setting" ? "setting " : "") + fact.key, "text"),
        textColumn("Old", text("old")), textColumn("New", text("new")),
    ], facts, { name: "metadata" }));
}

// The sentences that the text view starts with.
export function whyCard(statements) {
    return statements.length > 0 && card("Why", statements.map(({ heading, text }) =>
        make("p", {}, make("strong", {}, `${heading}: `), text)));
}

export function diffView({ diff, terms, links }) {
    const changes = linkTerms(diff.changes, links.diff);
    const growth = diff.new.seconds / diff.old.seconds - 1, faster = diff.trend === "faster";
    const verdict = diff.regression ? "Regression" : faster ? "Improvement" : "No regression";
    const side = (heading, run) => figure(heading, asSeconds(run.seconds), null,
        note(run.profile, !run.complete && " (incomplete)"));
    return make("div", {},
        make("div", { class: "columns figures" }, side("Old", diff.old), side("New", diff.new),
            figure(verdict, (growth < 0 ? "-" : "+") + asPercent(Math.abs(growth)),
                diff.regression ? "bad" : faster ? "good" : null,
                note(diff.trend === "noise" ? "The whole run is within the thresholds."
                    : `The whole run is ${diff.trend}.`))),
        whyCard(diff.statements),
        termCards(changes, terms, "Changes in time", TERM_MEANING, changeColumns(changes)),
        countsCard(changes.filter(change => change.counts_changed)),
        metadataCard(diff.metadata));
}
