"""Compile every module that has a `.pxd` file of C types beside it.

With STREAMSVM_BOUNDS_CHECKS=1, an index outside an array raises where it would corrupt memory.
So do the assertions that stand where a loop goes by pointer. That build is slower,
and is meant for tests.
"""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("STREAMSVM_BOUNDS_CHECKS") == "1"
C_FOLDER = "build/cython-checked" if CHECKED else "build/cython"
SHARED = "streamsvm._cython"  # Cython's own support code, which every module would else repeat

# None of these changes a result. Fused multiply-adds would, from one processor to the next;
# errno and floating-point traps, which nothing here uses, keep loops from being vectorised.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
FLAGS += ["-falign-loops=32"]  # or the speed of a short loop depends on where it happens to lie
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # annotations are for mypy; the C types are in the .pxd
    "infer_types": True,
    "auto_pickle": False,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": CHECKED,
    "cdivision": True,
    "cpow": True,
    "show_performance_hints": not CHECKED,
}


def last_switch() -> str:
    """A file that is newer than every module of the other build, so that none of them is kept."""
    note = Path("build/c-folder")
    if not note.exists() or note.read_text() != C_FOLDER:
        note.parent.mkdir(exist_ok=True)
        note.write_text(C_FOLDER)
    return str(note)


extensions = [
    Extension(
        ".".join(types.relative_to(root).with_suffix("").parts),
        [str(types.with_suffix(".py"))],
        depends=[last_switch()],
        define_macros=[] if CHECKED else [("CYTHON_WITHOUT_ASSERTIONS", None)],
        extra_compile_args=FLAGS,
        libraries=["m"],  # or glibc hands out its oldest, slower exp and log
    )
    for root in (Path(), Path("adapters"))
    for types in sorted(root.glob("streamsvm*/**/*.pxd"))
]

setup(
    ext_modules=cythonize(
        [*extensions, Extension(SHARED, [], depends=[last_switch()], extra_compile_args=FLAGS)],
        shared_utility_qualified_name=SHARED,
        build_dir=C_FOLDER,
        include_path=[".", "adapters"],
        compiler_directives=DIRECTIVES,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
