# SPDX-License-Identifier: GPL-2.0
"""What must hold of every atom that the flight recorder explains, and of every trace."""

import json
from collections import defaultdict
from decimal import Decimal

from harness import total

NOT_RECORDED = ["(not recorded)"]


def assert_adds_up(atom):
    profile = atom["profile"]
    assert total(profile["delay"], "ns") == (atom["delay_ns"] or 0)
    assert total(profile["cpu"], "ns") == atom["cpu_ns"]
    assert atom["run_ns"] <= sum(total(entries, "ns") for entries in (
        profile["cpu"], profile["sleep"], atom["interruptions"]))


def held_by(entries, name):
    """The entries whose holder, a task or a work, has this name."""
    return [entry for entry in entries if entry["holder"] and
            name in (entry["holder"].get("comm"), entry["holder"].get("name"))]


def ns_in(entries, function):
    return total([entry for entry in entries if function in (entry["stack"] or ())], "ns")


class TraceFile:
    """A Trace Event document. Making one checks it against the rules of that format."""

    def __init__(self, text):
        self.document = json.loads(text, parse_float=Decimal)
        self.events = self.document["traceEvents"]
        self.slices = self.of_phase("X")
        self.check_fields()
        self.check_nesting()
        self.arrows = self.pairs("s", "f", lambda event: event["id"])
        self.atoms = self.pairs("b", "e", lambda event: event["id2"]["local"])
        # An arrow's end is bound to the slice around it, so there must be one.
        for end in (end for arrow in self.arrows for end in arrow):
            assert self.slices_at(end), end

    def of_phase(self, phase):
        return [event for event in self.events if event["ph"] == phase]

    def slices_at(self, event):
        return [each for each in self.slices if each["tid"] == event["tid"] and
                each["ts"] <= event["ts"] <= each["ts"] + each["dur"]]

    def check_fields(self):
        named = {event["tid"] for event in self.of_phase("M") if event["name"] == "thread_name"}
        for event in self.events:
            assert event["ph"] in "MXsfbe" and isinstance(event["name"], str) and event["pid"]
            assert event["ph"] == "M" or (event["ts"] > 0 and event["cat"])
        assert all(each["dur"] > 0 and each["tid"] in named for each in self.slices)

    def check_nesting(self):
        open_ends = defaultdict(list)
        for each in sorted(self.slices, key=lambda each: (each["ts"], -each["dur"])):
            ends = open_ends[each["tid"]]
            while ends and ends[-1] <= each["ts"]:
                ends.pop()
            assert not ends or each["ts"] + each["dur"] <= ends[-1], each
            ends.append(each["ts"] + each["dur"])

    def pairs(self, first_phase, last_phase, id_of):
        firsts, lasts = ({id_of(event): event for event in self.of_phase(phase)}
                         for phase in (first_phase, last_phase))
        assert firsts.keys() == lasts.keys() and len(firsts) == len(self.of_phase(first_phase))
        pairs = [(first, lasts[key]) for key, first in firsts.items()]
        for first, last in pairs:
            assert (first["name"], first["cat"]) == (last["name"], last["cat"])
            assert first["ts"] <= last["ts"]
        return pairs
