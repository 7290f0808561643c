"""The waiting of partners.c by its own account, which holds on a busy machine too."""

from collections import defaultdict, namedtuple

RANKS = range(4)
ROOT = 1
# How far two ranks' conversions of the cycle counter may differ, in seconds.
CLOCKS = 1e-4

Call = namedtuple("Call", "step roles entered left")


def everybody(rank):
    return RANKS


def partner(rank):
    return [rank ^ 1]


def sender(rank):
    return [rank - 1] if rank % 2 else []


def previous(rank):
    return [(rank - 1) % 4]


def both_sides(rank):
    return [(rank - 1) % 4, (rank + 1) % 4]


def own_half(rank):
    return RANKS[rank % 2 :: 2]


def other_half(rank):
    return RANKS[1 - rank % 2 :: 2]


def for_root(ranks):
    return lambda rank: ranks(rank) if rank == ROOT else []


# For each scenario, whom a rank must wait for; and whom it may, by how MPI does the work.
NEEDS = {
    **dict.fromkeys(["eager", "wildcard", "test_loop"], (sender, partner)),
    **dict.fromkeys(["probe", "matched_probe", "probe_loop"], (sender, partner)),
    **dict.fromkeys(["large", "synchronous", "nonblocking", "persistent"], (partner, partner)),
    **dict.fromkeys(["two_tags", "two_communicators"], (sender, sender)),
    "sendrecv": (previous, both_sides),
    "waitall": (both_sides, both_sides),
    **dict.fromkeys(["barrier", "allreduce", "alltoall", "iallreduce"], (everybody, everybody)),
    "fence": (everybody, everybody),
    **dict.fromkeys(["bcast", "scatter", "ibcast"], (lambda rank: [ROOT], everybody)),
    **dict.fromkeys(["reduce", "gather"], (for_root(everybody), everybody)),
    "scan": (range, everybody),
    "neighbours": (both_sides, both_sides),
    "allreduce_halves": (own_half, own_half),
    "bcast_halves": (lambda rank: [own_half(rank)[ROOT]], own_half),
    "allreduce_across": (other_half, everybody),
    "bcast_across": (lambda rank: [] if rank % 2 else [ROOT], everybody),
    "reduce_across": (for_root(other_half), everybody),
}


class Diaries:
    def __init__(self, folder):
        self.calls = defaultdict(list)
        for rank in RANKS:
            for line in (folder / f"calls.{rank}").read_text().splitlines():
                name, step, roles, entered, left = line.split()
                call = Call(int(step), roles.split(","), int(entered) / 1e9, int(left) / 1e9)
                self.calls[name, rank].append(call)

    def posts(self, scenario, ranks, step):
        calls = [call for rank in ranks for call in self.calls[scenario, rank]]
        return [call for call in calls if call.step == step and "posts" in call.roles]

    def wait(self, scenario, rank, ranks, moment):
        """Until the last of these ranks posted, which `moment` reads from a call."""
        total = 0
        for call in self.calls[scenario, rank]:
            if "waits" in call.roles:
                ready = max(map(moment, self.posts(scenario, ranks, call.step)), default=0)
                total += max(0, min(ready, call.left) - call.entered)
        return total

    def unseen(self, scenario, rank, timed):
        """The profiler reads its clock inside the program's readings. It is this much in all."""
        calls = self.calls[scenario, rank]
        return sum(call.left - call.entered + CLOCKS for call in calls) - timed[rank]

    def bounds(self, scenario, rank, timed, needs):
        """The least and the most that `wait_time` can be, given each rank's `time`."""
        must, may = (ranks(rank) for ranks in needs)
        least = self.wait(scenario, rank, must, lambda call: call.entered)
        most = self.wait(
            scenario, rank, may, lambda call: call.entered if "waits" in call.roles else call.left
        )
        late = sum(self.unseen(scenario, other, timed) for other in may)
        return least - self.unseen(scenario, rank, timed), most + late
