"""gcc vectorises every copy of every phase that runs TOGETHER.

Unswitching copies a phase for each value of the constants that it tests. A copy that is left scalar
changes no result, and makes only some scenes several times slower, so nothing else would notice.
"""

import re

import pytest
from toolchain import compile_command, output_of, skip_if_sanitized

# What TOGETHER expands to, as far as the name of its phase.
PHASE_LOOP = re.compile(r"(for \([^()]*\) \{)(?= \w+ before =.*?(\w+)\(self ?, &after\))")
VECTOR_BYTES = {"avx2": 32, "avx512": 64}


def mark_phases(program):
    """Makes each phase's loop a file of its own, because gcc reports a macro's loops as one."""
    names = []

    def mark(loop):
        names.append(f"{loop[2]}.{len(names)}")
        return f'\n# 1 "{names[-1]}"\n{loop[1]}\n# 1 "program"\n'

    return PHASE_LOOP.sub(mark, program), names


@pytest.mark.parametrize("level", VECTOR_BYTES)
@pytest.mark.parametrize("kernel", ["voxel_kernel", "mesh_kernel"])
def test_every_copy_of_every_phase_is_vectorised(kernel, level):
    skip_if_sanitized("the sanitizers' checks keep loops from being vectorised")
    words, source = compile_command(f"{kernel}_{level}")
    macros = output_of(words[0], "-dM", "-E", "-xc", "-", text="")
    if "__clang__" in macros or "__GNUC__" not in macros:
        pytest.skip("this reads gcc's report")
    if "-O3" not in words:
        pytest.skip("this is not a release build")

    program, phases = mark_phases(output_of(*words, "-E", "-P", source))
    assert len(phases) >= 2, "scattering and crossing were not found"
    flags = ["-w", "-fopt-info-vec-optimized-missed=stdout", "-S", "-o", "/dev/null"]
    report = output_of(*words, *flags, "-xcpp-output", "-", text=program)

    for phase in phases:
        said = re.findall(rf"^{re.escape(phase)}:\d+:\d+: (.*)", report, re.MULTILINE)
        wanted = f"optimized: loop vectorized using {VECTOR_BYTES[level]} byte vectors"
        assert any(line.startswith(wanted) for line in said), phase
        assert "missed: couldn't vectorize loop" not in said, f"a copy of {phase} is scalar"
