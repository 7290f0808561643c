// The frame of the page: its heading, its tabs and its theme. A view is made anew from the address
// whenever that leads to it. Once it is in the document it gets the event "shown", with the link.
import { aboutView } from "./about.js";
import { redrawAll, themeIsDark } from "./canvas.js";
import { devicesView } from "./devices.js";
import { diffView } from "./diff.js";
import { button, chooser, fill, make, note, notice } from "./dom.js";
import { filesView } from "./files.js";
import { flameView } from "./flame.js";
import { asPercent, asSeconds, counted } from "./format.js";
import { historyView } from "./history.js";
import { memoryView } from "./memory.js";
import { messagesView } from "./messages.js";
import { overviewView } from "./overview.js";
import { threadsView } from "./printed.js";
import { ranksView } from "./ranks.js";
import { addressOf, followAddress, keep, kept } from "./route.js";
import { readJson, runAt, totalNumber } from "./run.js";
import { scalingView } from "./scaling.js";
import { treeView } from "./tree.js";
import { criticalPathView, waitingView } from "./waiting.js";

const pageContents = readJson("contents");
const VIEWS = [
    pageContents.diff && { name: "diff", title: "Diff", compares: true, make: diffView },
    pageContents.strong && { name: "scaling", title: "Scaling", compares: true, make: scalingView },
    { name: "overview", title: "Overview", make: overviewView },
    { name: "waiting", title: "Waiting", make: waitingView },
    { name: "path", title: "Critical path", make: criticalPathView },
    { name: "tree", title: "Call tree", make: treeView },
    { name: "flame", title: "Flame graph", make: flameView },
    { name: "ranks", title: "Ranks", make: ranksView },
    { name: "history", title: "History", make: historyView },
    { name: "messages", title: "Messages", make: messagesView },
    { name: "threads", title: "Threads and CPUs", make: threadsView },
    pageContents.has_devices && { name: "devices", title: "GPUs", make: devicesView },
    { name: "files", title: "Files", make: filesView },
    { name: "memory", title: "Memory", make: memoryView },
    { name: "about", title: "Run and warnings", make: aboutView },
].filter(Boolean);

function showTheme() {
    const dark = kept("theme") ? kept("theme") === "dark" : darkSystem.matches;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    fill(frameParts.theme, dark ? "Light theme" : "Dark theme");
    redrawAll();
}

function chooseTheme(theme) {
    keep("theme", theme);
    showTheme();
}

function makeFrame() {
    const { names } = pageContents;
    const chooseRun = run => { location.hash = addressOf({ run }); };
    const parts = {
        heading: make("h1"),
        summary: note(),
        runs: chooser("Profile", names, 0, chooseRun),
        theme: button("", () => chooseTheme(themeIsDark() ? "light" : "dark")),
        tabs: VIEWS.map(view => make("a", {}, view.title)),
    };
    fill(document.querySelector("header"),
        make("div", { class: "masthead" }, parts.heading, parts.summary, parts.runs, parts.theme),
        make("nav", { "aria-label": "Views" }, parts.tabs));
    return parts;
}

function describeRun(run) {
    const inMpi = run.totals[totalNumber(run, "mpi_time")].sum;
    const where = run.hosts === null ? "" : ` on ${counted(run.hosts, "host")}`;
    return `${counted(run.ranks, "rank")}${where} ran for ` +
        `${run.run_is_bound ? "at least " : ""}${asSeconds(run.run_seconds)}` +
        (inMpi === null ? "." : `, and spent ${asPercent(inMpi / run.whole)} of it in MPI.`);
}

function showFrame(view, index, run) {
    const { names } = pageContents;
    const program = run && run.facts.find(fact => fact.scope === "run" && fact.key === "program");
    const heading = run ? (program ? `${program.text}: ` : "") + run.name
        : `${view.title} of ${counted(names.length, "profile")}`;
    document.title = `${heading} - pmpiprof`;
    fill(frameParts.heading, heading);
    fill(frameParts.summary, run && describeRun(run));
    frameParts.runs.hidden = names.length === 1 || !run;
    frameParts.runs.lastChild.selectedIndex = index;
    frameParts.tabs.forEach((tab, place) => {
        tab.href = addressOf({ run: index, view: VIEWS[place].name });
        tab.ariaCurrent = VIEWS[place] === view ? "page" : null;
    });
}

function showRoute(link) {
    const view = VIEWS.find(({ name }) => name === kept("view")) || VIEWS[0];
    const asked = /^\d+$/.test(kept("run")) ? Number(kept("run")) : Infinity;
    const index = Math.min(asked, pageContents.names.length - 1);
    const run = view.compares ? null : runAt(index), element = view.make(run || pageContents);
    const lines = run ? run.unfinished.split("\n").filter(Boolean) : [];
    showFrame(view, index, run);
    fill(document.querySelector("main"),
        lines.length > 0 && notice(lines.map(line => [line, make("br")])), element);
    showTheme();
    if (link.view)
        scrollTo(0, 0);
    element.dispatchEvent(new CustomEvent("shown", { detail: link }));
}

const frameParts = makeFrame(), darkSystem = matchMedia("(prefers-color-scheme: dark)");
darkSystem.addEventListener("change", showTheme);
followAddress(showRoute);
