"""Checks many cases of few ops for the price of one compilation for each op."""

import functools

import tensor_opt
from harness import assert_matches
from sweep.program import Program


@functools.cache
def compile_text(text, device):
    return tensor_opt.compile(tensor_opt.Module.parse(text), device)


def check_at_run_time(cases, devices):
    """With all sizes and scalars dynamic, cases that differ only in those are one program."""
    for case in cases:
        program = Program([case], is_dynamic=lambda: True)
        for device in devices:
            try:
                found = compile_text(program.text, device)(*program.inputs)
                assert_matches(found, case.expected, case.op_class)
            except AssertionError as error:
                error.add_note(f"on {device}: {program.text}inputs: {program.inputs}")
                raise
