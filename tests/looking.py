"""What the browser tests ask of a page."""

import pytest

PHONE = {"viewport": {"width": 390, "height": 700}}
at_both_widths = pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])

_IS_UNCOVERED = """element => {
  const [box] = element.getClientRects();
  const onTop = (x) => document.elementFromPoint(x, box.top + box.height / 2);
  return [box.left + 2, box.right - 2].every((x) => element.contains(onTop(x)));
}"""


def is_seen(locator):
    """Whether its first line is on the screen from end to end, and nothing lies over it."""
    return locator.evaluate(_IS_UNCOVERED)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def select(page, first, last, within="#text", skip=0):
    """Select from the start of one piece of the text to the end of another, after `skip` of the first."""
    page.evaluate(
        """([first, last, within, skip]) => {
          const walker = document.createTreeWalker(document.querySelector(within), NodeFilter.SHOW_TEXT);
          const nodes = [];
          while (walker.nextNode()) nodes.push(walker.currentNode);
          const holding = (words) => nodes.filter((node) => node.data.includes(words))[skip];
          const [a, b] = [holding(first), holding(last)];
          getSelection().setBaseAndExtent(a, a.data.indexOf(first), b, b.data.indexOf(last) + last.length);
        }""",
        [first, last, within, skip],
    )
