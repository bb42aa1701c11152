"""Checks that a build still offers all that record.txt says the releases did.

Each line of the record is a fact, such as a signature or an offset, about the headers
or libraries that are named in the brackets above it. New facts are allowed.
"""

import argparse
import difflib
import re
import sys
from pathlib import Path

from c_header import output_of, read_header
from fortran_module import read_module

RECORD = Path(__file__).with_name("record.txt")

Facts = dict[str, list[str]]  # by header or library


def exported(library: Path) -> list[str]:
    table = "--extern-only" if library.suffix == ".a" else "--dynamic"
    listing = output_of("nm", table, "--defined-only", "--portability", library)
    return re.findall(r"^(\w+) ", listing, re.MULTILINE)


def library_facts(library: Path, declarations: dict[str, str]) -> list[str]:
    """An exported symbol appears as its declaration."""
    dynamic = output_of("readelf", "--dynamic", library)
    sonames = [f"soname {name}" for name in re.findall(r"SONAME.*\[(.*)\]", dynamic)]
    return sonames + [declarations.get(name, name) for name in exported(library)]


def needs(part: str) -> set[str]:
    """What a build must have, besides C, to make this part."""
    over_mpi = "mpi" in part or "scalapack" in part
    return ({"mpi"} if over_mpi and not part.endswith(".h") else set()) | (
        {"gfortran"} if "fortran" in part else set()
    )


def describe_c(include: Path, lib: Path, without: set[str]) -> Facts:
    folder = include / "bigeig"
    magma = [folder / "compat/magma.h", folder / "compat/magma_lapack.h"]
    facts: Facts = {}
    interfaces: list[tuple[str, list[Path], list[str], list[str]]] = [
        ("bigeig.h", [folder / "bigeig.h"], [], ["bigeig.so", "bigeig.a"]),
        (
            "magma.h",
            magma,
            [],
            ["bigeig_magma.so", "bigeig_lapack.so", "bigeig_cusolver.so"],
        ),
        ("magma.h,ILP64", magma, ["-DMAGMA_ILP64"], ["bigeig_magma64.so"]),
        (
            "bigeig_mpi.h",
            [folder / "bigeig_mpi.h"],
            [f"-I{include}"],
            ["bigeig_mpi.so", "bigeig_scalapack.so"],
        ),
    ]
    for header, files, flags, libraries in interfaces:
        facts[header], declarations = read_header(files, flags)
        facts[header] += declarations.values()
        for name in (f"lib{name}" for name in libraries if not needs(name) & without):
            facts[name] = library_facts(lib / name, declarations)
    facts["bigeig_mpi.h"] = [
        fact for fact in facts["bigeig_mpi.h"] if fact not in facts["bigeig.h"]
    ]
    return facts


def describe_fortran(build: Path, without: set[str]) -> Facts:
    facts: Facts = {}
    for module, library in (
        ("bigeig", "libbigeig_fortran.a"),
        ("bigeig_int32", "libbigeig_fortran.a"),
        ("bigeig_mpi", "libbigeig_mpi_fortran.a"),
    ):
        file = f"{module}.f90"
        if needs(file) & without:
            continue
        facts[file], procedures = read_module((build / "fortran" / file).read_text())
        facts[file] += procedures.values()
        if not needs(library) & without:
            symbols = exported(build / "lib" / library)
            facts.setdefault(library, []).extend(
                text
                for name, text in procedures.items()
                if f"__{module}_MOD_{name}" in symbols
            )
    return facts


def read_record() -> Facts:
    facts: Facts = {}
    for heading, lines in re.findall(
        r"^\[(.*)\]\n((?:.+\n)*)", RECORD.read_text(), re.MULTILINE
    ):
        for part in heading.split():
            facts.setdefault(part, []).extend(lines.splitlines())
    return facts


def write_record(facts: Facts) -> None:
    """A fact that holds for several parts is written once."""
    sections: Facts = {}
    for fact in dict.fromkeys(fact for lines in facts.values() for fact in lines):
        parts = " ".join(part for part, lines in facts.items() if fact in lines)
        sections.setdefault(parts, []).append(f"{fact}\n")
    RECORD.write_text(
        "What the releases of bigeig offer. Written by record.py --extend.\n"
        + "".join(f"\n[{parts}]\n{''.join(lines)}" for parts, lines in sections.items())
    )


def count_broken(recorded: Facts, present: Facts) -> int:
    broken = 0
    for part, facts in recorded.items():
        new = [fact for fact in present[part] if fact not in facts]
        for fact in (fact for fact in facts if fact not in present[part]):
            broken += 1
            print(f"FAIL: {part} no longer has\n    {fact}")
            for nearest in difflib.get_close_matches(fact, new, 1):
                print(f"  but has\n    {nearest}")
    return broken


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("build", type=Path)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--extend", action="store_true", help="also record what is new")
    choice.add_argument("--without", nargs="+", default=[], choices=["gfortran", "mpi"])
    options = parser.parse_args()

    without = set(options.without)
    include = options.source.resolve() / "include"
    present = describe_c(include, options.build / "lib", without)
    present |= describe_fortran(options.build, without)
    recorded = {
        part: facts
        for part, facts in read_record().items()
        if not needs(part) & without
    }
    broken = count_broken(recorded, present)
    total = sum(map(len, recorded.values()))
    print(f"{total - broken} of {total} facts hold, of {' '.join(recorded)}")
    if options.extend and not broken:
        write_record(present)
        return 0
    return 1 if broken or not total else 0


if __name__ == "__main__":
    sys.exit(main())
