"""Explain every bundled model (or the targets given), inspect each page, PDF and witness script, and time it all.

Times are processor seconds of whole processes. Needs chromium and pdflatex. Usage: explain_all.py FOLDER [TARGET...]
"""

import resource
import statistics
import subprocess
import sys
from pathlib import Path

import workbench
from workbench.finding import BUNDLED, model_files
from workbench.report.witnesses.script import script

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from report.inspection import browser, check_script, latex_faults, page_faults


def timed(*arguments):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    done = subprocess.run([sys.executable, "-m", "workbench", *map(str, arguments)], capture_output=True, text=True)
    return used() - before, done


def script_faults(path, counts):
    for obligation in workbench.check(path):
        if obligation.verdict == "refuted" and obligation.theorem:
            counts.append(bool(script(obligation.theorem)))
            try:
                _ = counts[-1] and check_script(obligation.theorem)
            except Exception as error:
                yield f"the script of {obligation.id}: {error!r}"


def main(folder, *targets):
    paths = [path for target in targets or [BUNDLED] for path in model_files(target)]
    ratios, scripts, faulty = {".html": [], ".tex": []}, [], 0
    with browser() as chromium:
        for path in paths:
            seconds, checked = timed("check", path)
            faults = list(script_faults(path, scripts)) if " refuted" in checked.stdout else []
            for suffix, found in ratios.items():
                out = Path(folder).resolve() / (path.stem + suffix)
                own, done = timed("explain", path, "--out", out)
                found.append(own / seconds)
                if done.returncode:
                    faults.append(done.stderr[-600:])
                else:
                    faults += page_faults(chromium, out) if suffix == ".html" else latex_faults(out)
            faulty += bool(faults)
            times = f"check {seconds:5.2f} s, HTML {ratios['.html'][-1]:.1f}x, LaTeX {ratios['.tex'][-1]:.1f}x"
            print(f"{path.stem:40} {times}", *dict.fromkeys(faults), sep="\n    ", flush=True)
    print(f"{len(paths)} models, {faulty} with faults; {sum(scripts)} of {len(scripts)} witnesses have a script")
    for suffix, found in ratios.items():
        print(f"{suffix} against check: median {statistics.median(found):.1f}x, most {max(found):.1f}x")
    return int(faulty > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
