"""Compares a profile with the account that each rank wrote; see tally.h."""

from collections import Counter

BYTES = ("bytes_sent", "bytes_received", "bytes_written", "bytes_read")


def stated(folder):
    """Amounts by path, metric and rank; and the matrix."""
    amounts, matrix = Counter(), {}
    for file in folder.glob("tally.*"):
        rank = int(file.suffix[1:])
        for line in file.read_text().splitlines():
            path, what, value = line.split("\t")
            if path == "message":
                count, size = matrix.get((rank, int(what)), (0, 0))
                matrix[rank, int(what)] = (count + 1, size + int(value))
            else:
                amounts[path, what, rank] += int(value)
    return amounts, matrix


def verify(job):
    """Bytes must agree everywhere, and calls on each path that the program mentions."""
    profile = job.profile()
    amounts, matrix = stated(job.folder)
    counted = {path for path, metric, _ in amounts if metric == "calls"}
    assert counted
    recorded = Counter()
    for node in profile["nodes"]:
        for metric, values in node["metrics"].items():
            is_call = node["kind"] == "mpi"
            if is_call and (metric in BYTES or (metric == "calls" and node["path"] in counted)):
                for rank, value in zip(profile["rank_ids"], values["per_rank"]):
                    recorded[node["path"], metric, rank] += value
    keys = sorted({*amounts, *recorded})
    wrong = [f"{k}: {recorded[k]}, not {amounts[k]}" for k in keys if recorded[k] != amounts[k]]
    assert not wrong, "\n".join(wrong)
    assert profile.matrix() == matrix
    return profile


def functions_stated(folder):
    return {path.rpartition("/")[2] for path, _, _ in stated(folder)[0]}
