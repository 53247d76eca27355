"""The command line. Each command imports what it needs, so that `replay` loads no SymPy and `--help` is instant."""

import argparse
import atexit
import codecs
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from workbench.cli import TIMEOUT
from workbench.cli.notices import BAD_USAGE, complain, spelled
from workbench.syntax.errors import ModelError

INTERRUPTED, CLOSED_PIPE = 130, 141  # as a shell reports these signals
TARGET = "a model file, a folder of them, or the name of a bundled model"


class _Version(argparse.Action):
    """argparse's own would need the package's metadata read on every run."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(import_module("importlib.metadata").version("conjugate-workbench"))
        parser.exit()


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="workbench", description="Prove or refute, for every dimension, that a model is projective and conjugate."
    )
    top.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, targets: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if targets:
            sub.add_argument("targets", nargs="*", metavar="TARGET", help=TARGET)
            sub.add_argument("--all", action="store_true", help="every bundled model")
        return sub

    check = command("check", "decide every claim of each model")
    output = check.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--explain", metavar="ID", help="print the derivation of one claim, and all that it rests on")
    picks = "check only these claims: ids, or patterns such as prior or '*.projective', with commas between them"
    check.add_argument("--only", action="extend", type=lambda text: text.split(","), metavar="IDS", help=picks)
    check.add_argument("--scripts", action="store_true", help="print Python that recomputes each counterexample")
    check.add_argument("--certificates", type=Path, metavar="DIR", help="write a certificate for each computed verdict")
    check.add_argument("--thorough", action="store_true", help="test each verdict at more points and larger sizes")
    derive = command("derive", "derive constants, statistics, priors and updates")
    generate = command("generate", "write a NumPy module for each conjugate model, and a sampler for each joint one")
    collapse = "the latent variables that a sampler integrates out, such as p,mu; '' for none (default: it chooses)"
    generate.add_argument("--collapse", type=lambda text: text.replace(",", " ").split(), metavar="A,B", help=collapse)
    generate.add_argument("--out", type=Path, default=Path("generated"), metavar="DIR", help="default: generated")
    explain = command("explain", "write a model's derivations as a page or as LaTeX; a folder's as a site")
    explain.add_argument("--out", type=Path, required=True, metavar="FILE", help="FILE.html, FILE.tex or a folder")
    explain.add_argument("--fragment", action="store_true", help="LaTeX without a preamble, for an appendix")
    for searching in (check, derive, explain):
        limit = f"processor seconds for loading a file, and for each claim before it is unknown (default: {TIMEOUT})"
        searching.add_argument("--timeout", type=_duration, default=TIMEOUT, metavar="S", help=limit)
    replay = command("replay", "recheck certificates with the kernel alone", targets=False)
    replay.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a certificate, or a folder of them")
    command("list", "list the bundled models", targets=False)
    return top


def _duration(text: str) -> float:
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")


def _open_closed_streams() -> None:
    """After `>&-` Python has no stream to print to. The output is then dropped, and the exit status still tells."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode)  # noqa: SIM115 (it takes the free descriptor, and keeps it to the end)
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)


def main(argv: Sequence[str] | None = None) -> int:
    _open_closed_streams()
    arguments = parser().parse_args(argv)
    gc.set_threshold(200_000)  # else collecting, as the libraries load and on exit, takes a quarter of the time
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # formulas must stay legible where the encoding lacks their signs
        codecs.register_error("spelled", spelled)
        sys.stdout.reconfigure(errors="spelled")
    try:
        command = import_module(f"workbench.cli.{arguments.command}")
        if argv is None:  # the process is ours, and what it has loaded stays to the end
            gc.freeze()
        status = command.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would flush again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (ModelError, OSError) as error:
        complain(error)
        return BAD_USAGE
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    return status
