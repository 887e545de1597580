"""The public names. Editors and type checkers read this file, and `__init__.py` loads from it."""

from .errors import WebspaceError as WebspaceError
from .extract.convert import convert as convert
from .extract.document import Document as Document
from .ops.capture.browse import BrowsedPage as BrowsedPage, Element as Element
from .ops.capture.fetch import FetchOptions as FetchOptions
from .ops.capture.login import Login as Login
from .ops.capture.present import Page as Page
from .ops.common.spaces import SpaceEntry as SpaceEntry, spaces as spaces
from .ops.discovery.apis import Api as Api, Apis as Apis
from .ops.discovery.crawling.results import Crawled as Crawled, CrawledPage as CrawledPage
from .ops.discovery.search import SearchResult as SearchResult, SearchResults as SearchResults
from .ops.evidence.cite import Cited as Cited
from .ops.evidence.claim_results import Audited as Audited, Claim as Claim, Evidence as Evidence
from .ops.evidence.diff import Change as Change, Changes as Changes, Edit as Edit
from .ops.evidence.export import Bibliography as Bibliography
from .ops.evidence.refresh_results import Refreshed as Refreshed, Revisit as Revisit
from .ops.evidence.report import Report as Report
from .ops.evidence.save_note import SavedNote as SavedNote
from .ops.evidence.templates import Template as Template, TemplateEntry as TemplateEntry
from .ops.evidence.verdicts import Verdict as Verdict
from .ops.evidence.verify import Verified as Verified
from .ops.files.importing.results import Imported as Imported, ImportedEntry as ImportedEntry
from .ops.files.message import Confirmation as Confirmation
from .ops.files.request import Reply as Reply
from .ops.files.saved import SavedFile as SavedFile
from .ops.library.edit import WorkEntry as WorkEntry
from .ops.library.git import GitRun as GitRun
from .ops.library.hits import Hit as Hit, Hits as Hits
from .ops.library.log import CallEntry as CallEntry, CommitEntry as CommitEntry, VersionEntry as VersionEntry
from .ops.library.meaning.blend import Embedded as Embedded
from .ops.library.read import Excerpt as Excerpt
from .ops.library.sources import SourceEntry as SourceEntry
from .ops.library.status import SpaceStatus as SpaceStatus
from .ops.upkeep.check import Checked as Checked, Problem as Problem
from .ops.upkeep.demo import Demo as Demo, Step as Step
from .ops.upkeep.doctor import Diagnosis as Diagnosis, Finding as Finding
from .ops.upkeep.init import Initialised as Initialised
from .results import Failure as Failure, Result as Result
from .space import Space as Space
from .standalone import fetch as fetch

__version__: str
