"""Every setting and its default. docs/settings.md describes them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

BrowserMode = Literal["auto", "never", "always"]

MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class Network:
    allowed_hosts: tuple[str, ...] = ()
    only_allowed_hosts: bool = False
    proxy: str = ""
    user_agent: str = "Mozilla/5.0 (compatible; webspace/0.1)"
    contact: str = ""
    jobs: int = 8
    per_host: int = 4


@dataclass(frozen=True)
class Fetch:
    max_chars: int = 10_000
    max_body_mb: float = 5
    max_source_mb: float = 2
    max_images_mb: float = 20
    fresh_minutes: float = 30
    skip_minutes: float = 15
    keep_first: bool = False
    browser: BrowserMode = "auto"
    llms_txt: bool = True
    max_pages: int = 10
    detect_soft_404: bool = True


@dataclass(frozen=True)
class Browser:
    path: str = ""
    profile: str = ""


@dataclass(frozen=True)
class Tools:
    webfetch_screenshot: bool = True
    webfetch_screenshot_timeout_ms: int = 15_000


@dataclass(frozen=True)
class Download:
    max_mb: float = 4096
    max_source_mb: float = 100


@dataclass(frozen=True)
class Ocr:
    enabled: bool = True
    languages: tuple[str, ...] = ()


@dataclass(frozen=True)
class Search:
    engine: Literal["duckduckgo", "searxng", "brave"] = "duckduckgo"
    edition: str = "US:en"
    cache_minutes: float = 30
    interval_seconds: float = 5
    duckduckgo_url: str = "https://html.duckduckgo.com/html/"
    news_url: str = "https://news.google.com/rss/search"
    searxng_url: str = ""
    brave_url: str = "https://api.search.brave.com/res/v1"
    brave_key: str = field(default="", repr=False)


@dataclass(frozen=True)
class Find:
    model: str = ""


@dataclass(frozen=True)
class Audit:
    model: str = ""


@dataclass(frozen=True)
class Apis:
    catalog_url: str = "https://raw.githubusercontent.com/public-apis/public-apis/master/README.md"
    cache_hours: float = 24


@dataclass(frozen=True)
class Resolvers:
    doi_url: str = "https://doi.org/"
    arxiv_url: str = "https://arxiv.org/abs/"
    crossref_url: str = "https://api.crossref.org/"
    open_copies: bool = True
    europepmc_url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest/"
    openalex_url: str = "https://api.openalex.org/"
    openalex_key: str = field(default="", repr=False)
    unpaywall_url: str = "https://api.unpaywall.org/v2/"


@dataclass(frozen=True)
class Archive:
    url: str = "https://web.archive.org/web/"


@dataclass(frozen=True)
class Doctor:
    page_url: str = "https://peps.python.org/pep-0008/"


@dataclass(frozen=True)
class Decision:
    url: str = ""
    protocol: Literal["systemone", "chat"] = "systemone"
    model: str = ""
    key: str = field(default="", repr=False)
    timeout: float = 15


@dataclass(frozen=True)
class Secret:
    hosts: tuple[str, ...] = ()
    value: str = field(default="", repr=False)
    env: str = ""


@dataclass(frozen=True)
class Settings:
    output_dir: str = ""
    spaces_dir: str = ""
    vlm: bool = False
    network: Network = Network()
    fetch: Fetch = Fetch()
    browser: Browser = Browser()
    tools: Tools = Tools()
    download: Download = Download()
    ocr: Ocr = Ocr()
    search: Search = Search()
    find: Find = Find()
    audit: Audit = Audit()
    apis: Apis = Apis()
    resolvers: Resolvers = Resolvers()
    archive: Archive = Archive()
    doctor: Doctor = Doctor()
    decision: Decision = Decision()
    secrets: dict[str, Secret] = field(default_factory=dict)


#: All that a space's own webspace.toml may set. Nothing here grants trust or names a place.
HARMLESS = ("vlm", "fetch.", "tools.", "ocr.languages", "search.edition")
