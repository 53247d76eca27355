"""The glyphs that a page's formulas need, cut from the STIX Two Math font that ziamath ships (Open Font License)."""

import base64
import io
from importlib.metadata import distribution

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"
_ITALICS = [*range(0x1D434, 0x1D468), *range(0x1D6FC, 0x1D71C), 0x210E]  # a browser turns single letters into these


def font_face(page: str) -> str:
    """A style rule with the font in it, so that the page needs neither a network nor an installed font."""
    font = TTFont(str(distribution("ziamath").locate_file(FONT)), recalcTimestamp=False, recalcBBoxes=False, lazy=True)
    subsetter = Subsetter(Options(hinting=False, layout_features=["ssty"], name_IDs=["*"]))
    subsetter.populate(unicodes=[*map(ord, set(page + "√<>&")), *_ITALICS])
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(file := io.BytesIO())
    font.close()
    source = base64.b64encode(file.getvalue()).decode()
    return f'@font-face {{ font-family: "Workbench Math"; src: url(data:font/woff;base64,{source}); }}'
