"""The command line. Each command imports what it needs, so that `replay` loads no SymPy and `--help` is instant."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from workbench.language.errors import ModelError

BAD_USAGE, INTERRUPTED = 2, 130
TARGET = "a model file, a folder of them, or the name of a bundled model"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="workbench", description="Prove or refute, for every dimension, that a model is projective and conjugate."
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, targets: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if targets:
            sub.add_argument("targets", nargs="*", metavar="TARGET", help=TARGET)
            sub.add_argument("--all", action="store_true", help="every bundled model")
        return sub

    check = command("check", "decide every claim of each model")
    check.add_argument("--json", action="store_true", help="print JSON")
    check.add_argument("--certificates", type=Path, metavar="DIR", help="write a certificate for each computed verdict")
    check.add_argument("--explain", metavar="ID", help="print the derivation of one claim, and all that it rests on")
    check.add_argument("--seconds", type=float, help="processor time for each stage of the search, for each claim")
    command("derive", "derive constants, statistics, priors and updates")
    generate = command("generate", "write a NumPy module for each conjugate model")
    generate.add_argument("--out", type=Path, default=Path("generated"), metavar="DIR", help="default: generated")
    explain = command("explain", "write a model's derivations as a page or as LaTeX; a folder's as a site")
    explain.add_argument("--out", type=Path, required=True, metavar="FILE", help="FILE.html, FILE.tex or a folder")
    explain.add_argument("--fragment", action="store_true", help="LaTeX without a preamble, for an appendix")
    replay = command("replay", "recheck certificates with the kernel alone", targets=False)
    replay.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a certificate, or a folder of them")
    command("list", "list the bundled models", targets=False)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    try:
        return import_module(f"workbench.cli.{arguments.command}").run(arguments)
    except (ModelError, OSError) as error:
        print(f"workbench: {error}", file=sys.stderr)
        return BAD_USAGE
    except KeyboardInterrupt:
        print("workbench: interrupted", file=sys.stderr)
        return INTERRUPTED
