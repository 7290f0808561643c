// How the job was run, and what the profiler warned of.
import { card, make, note, notice } from "./dom.js";
import { asCount, asSeconds, counted } from "./format.js";
import { dataTable, textColumn } from "./table.js";

function factsCard(run, scope, heading) {
    const facts = run.facts.filter(fact =>
        fact.scope === scope && (fact.text || scope === "program"));
    return facts.length > 0 && card(heading, dataTable([
        textColumn("Name", fact => fact.key, "text"), textColumn("Value", fact => fact.text),
    ], facts, { name: scope, page: 50 }));
}

export function aboutView(run) {
    return make("div", {},
        card("Warnings", run.warnings.length ? run.warnings.map(text => notice(text))
            : make("p", {}, "None.")),
        make("div", { class: "columns" },
            factsCard(run, "run", "Run"), factsCard(run, "setting", "Settings")),
        factsCard(run, "program", "The program's metadata"),
        run.facts_left_out > 0 &&
            notice(`Left out: ${asCount(run.facts_left_out)} more. The JSON export has them.`),
        run.events !== null && note(
            `The profiler recorded ${counted(run.events, "event")}, which took about `,
            `${asSeconds(run.profiler_seconds)} over all ranks. Names and values of over 1,000 `,
            "characters are shortened. For iterations and sampled lines, see h5-report."));
}
