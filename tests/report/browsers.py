"""Firefox and WebKit, each as a function that lays out a page at some width and runs a script in it."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from report.inspection import OVERFLOWING, WIDTHS

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
WEBKIT, XVFB = shutil.which("WebKitWebDriver"), shutil.which("Xvfb")
OPEN_FOLDS = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
# In a browser that lays out MathML, each fraction has its numerator above its denominator.
FAULTS = f"""
const box = element => element.getBoundingClientRect();
const flat = [...document.querySelectorAll("mfrac")].filter(
    fraction => box(fraction).width > 0 && box(fraction.children[0]).bottom > box(fraction.children[1]).top + 2);
const root = document.documentElement;
return [
    ...({OVERFLOWING})().map(words => "overflows: " + words),
    ...flat.map(fraction => "a flat fraction: " + fraction.textContent),
    ...[...document.images].filter(image => !image.naturalWidth).map(image => "no picture: " + image.alt),
    ...[...document.fonts].filter(font => font.status == "error").map(font => "no font: " + font.family),
    ...(root.scrollWidth > root.clientWidth ? ["scrolls"] : []),
];"""


@contextmanager
def firefox(folder):
    from marionette_driver.marionette import Marionette

    offline = {"network.dns.disabled": True, "network.proxy.type": 0}  # else it asks its makers for settings
    files = {"gecko_log": str(folder / "log"), "workspace": str(folder)}
    client = Marionette(bin=FIREFOX, port=0, headless=True, prefs=offline, **files)
    client.start_session()

    def run(address, *scripts):
        client.navigate(address)
        client.switch_to_frame(0)
        return [client.execute_script(script) for script in scripts][-1]

    try:
        yield run
    finally:
        client.cleanup()


@contextmanager
def webkit(_):
    """WebKit has no headless mode, so it draws on a virtual display."""
    from selenium import webdriver

    with subprocess.Popen([XVFB, "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(WEBKIT, env={**os.environ, **display})
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:

                def run(address, *scripts):
                    driver.get(address)
                    driver.switch_to.frame(0)
                    return [driver.execute_script(script) for script in scripts][-1]

                yield run
        finally:
            screen.terminate()


def layout_faults(run, path):
    """A window cannot be as narrow as a phone, so the page stands in a frame of each width."""
    faults = []
    for width in WIDTHS:
        frame = path.with_name(f"{path.stem}-{width}.html")
        frame.write_text(f'<iframe src="{path.name}" style="border: 0; width: {width}px; height: 900px"></iframe>')
        faults += [f"at {width}, {fault}" for fault in run(frame.as_uri(), OPEN_FOLDS, FAULTS)]
    return faults
