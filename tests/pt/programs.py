# SPDX-License-Identifier: GPL-2.0
"""The runs that traces are made from, and what the source of calls.c says of them."""

import functools

from .stepping import step
from .tools import tool

COMMANDS = {
    "alone": ("calls",),
    "family": ("calls", "family"),
    "dynamic": ("calls-dynamic", "oddities"),
    "wordcount": ("wordcount",),
}

# How often each function is called, worked out from the source.
CALLS = {
    "alone": {
        "alone": 1,
        "on_signal": 1,
        "fib": 465,
        "descend": 100,
        "dispatch": 1,
        "on_even": 100,
        "on_odd": 100,
        "tail_caller": 1,
        "leaf": 1 + 300 + 1 + 1,
    },
    "family": {
        "in_thread": 1,
        "alone": 1,
        "in_child": 1,
        "fib": 465 + 287,
        "descend": 100 + 10,
        "dispatch": 2,
        "on_even": 100 + 50,
        "on_odd": 100 + 50,
        "leaf": 303 + 1 + 150,
    },
}


def binary(run):
    return tool(COMMANDS[run][0])


@functools.cache
def threads(run):
    return step(binary(run), *COMMANDS[run][1:])
