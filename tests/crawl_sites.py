"""Pages and sitemaps for a crawl to walk."""

import random

from loopback import article

TEXT = {"Content-Type": "text/plain"}


def words(seed):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bcdfghklmnprst", k=6)) for _ in range(8))


def html(title, *links, text=None):
    """The links are in the menu, which is not part of the stored text."""
    menu = "".join(f'<a href="{link}">Go</a>' for link in links)
    page = article(title, text or words(title))
    return page[: page.index("<nav>") + 5] + menu + page[page.index("</nav>") :]


def put(site, path, *links):
    return site.serve(path, html(f"Page {path}", *links))


def paths(result, site):
    return sorted(page.url.removeprefix(site.base) for page in result.pages if not page.failed)


def urlset(*addresses, kind=("urlset", "url")):
    entries = "".join(f"<{kind[1]}><loc>\n {url} </loc></{kind[1]}>" for url in addresses)
    return f'<?xml version="1.0"?><{kind[0]} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind[0]}>'


#: The pages of the `docs` fixture that a crawl of /docs/ takes.
ALL = ["/docs/", "/docs/a", "/docs/b", "/docs/deep/c", "/docs/deep/d"]
