// File I/O, and the time that ranks were blocked outside MPI.
import { make, note, track } from "./dom.js";
import { asBytes, asPercent, asSeconds } from "./format.js";
import { figure } from "./overview.js";
import { printedCard } from "./printed.js";

function outsideFigures({ outside_mpi: outside, run_seconds: whole }) {
    const share = (heading, seconds, colour, meaning) => figure(heading, asPercent(seconds / whole),
        null, track([colour, 0, seconds / whole]), note(`${asSeconds(seconds)} ${meaning}`));
    const bytes = (heading, value) => figure(heading, asBytes(value), null,
        note("By the mean rank's system calls, on files, pipes and sockets."));
    return make("div", { class: "columns figures" },
        share("Running outside MPI", outside.cpu_seconds, "code", "for the mean rank."),
        share("Blocked outside MPI", outside.blocked_seconds, "wait",
            "for the mean rank: on files, in sleep, or waiting for its other threads."),
        bytes("Read", outside.process_read), bytes("Written", outside.process_written));
}

export function filesView(run) {
    return make("div", {}, run.outside_mpi && outsideFigures(run),
        printedCard(run, "files", "Files"));
}
