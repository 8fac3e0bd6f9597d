"""Compile every module that has a `.pxd` file of C types beside it."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# None of these changes a result. Fused multiply-adds would, from one processor to the next;
# errno and floating-point traps, which nothing here uses, keep loops from being vectorised.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # annotations are for mypy; the C types are in the .pxd
    "infer_types": True,
    "auto_pickle": False,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "cpow": True,
}

extensions = [
    Extension(
        ".".join(types.relative_to(root).with_suffix("").parts),
        [str(types.with_suffix(".py"))],
        extra_compile_args=FLAGS,
    )
    for root in (Path(), Path("adapters"))
    for types in sorted(root.glob("streamsvm*/**/*.pxd"))
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build/cython",
        include_path=[".", "adapters"],
        compiler_directives=DIRECTIVES,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
