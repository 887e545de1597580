"""The public names. Editors and type checkers read this file, and `__init__.py` loads from it."""

from .audit.audited import Audited as Audited, UncitedSentence as UncitedSentence
from .audit.cite import Cited as Cited
from .audit.claim_results import (
    Claim as Claim,
    ClaimLink as ClaimLink,
    ClaimVerdict as ClaimVerdict,
    Evidence as Evidence,
)
from .audit.quote_checker import Verdict as Verdict
from .audit.verdicts.recording import RecordedVerdicts as RecordedVerdicts, RefusedVerdict as RefusedVerdict
from .audit.verify import Verified as Verified
from .bibliography.edit import WorkEntry as WorkEntry
from .bibliography.export import Bibliography as Bibliography
from .bibliography.importing.results import Imported as Imported, ImportedEntry as ImportedEntry
from .capture.browse import BrowsedPage as BrowsedPage, Element as Element
from .capture.fetch import FetchOptions as FetchOptions
from .capture.files.message import Confirmation as Confirmation
from .capture.files.request import Reply as Reply
from .capture.files.saved import SavedFile as SavedFile
from .capture.login import Login as Login
from .capture.present import Page as Page
from .context.spaces import SpaceEntry as SpaceEntry, spaces as spaces
from .discovery.apis import Api as Api, Apis as Apis
from .discovery.crawling.results import Crawled as Crawled, CrawledPage as CrawledPage
from .discovery.search import SearchResult as SearchResult, SearchResults as SearchResults
from .errors import WebspaceError as WebspaceError
from .extract.convert import convert as convert
from .extract.document import Document as Document
from .extract.explain import Dropped as Dropped, Explanation as Explanation, explain as explain
from .find.hits import Hit as Hit, Hits as Hits
from .find.meaning.blend import Embedded as Embedded
from .library.git import GitRun as GitRun
from .library.log import CallEntry as CallEntry, CommitEntry as CommitEntry, VersionEntry as VersionEntry
from .library.read import Excerpt as Excerpt
from .library.sources import SourceEntry as SourceEntry
from .library.status import SpaceStatus as SpaceStatus
from .notes.save_note import SavedNote as SavedNote
from .results import Failure as Failure, Result as Result
from .review.diff import Change as Change, Changes as Changes, Edit as Edit
from .review.refresh_results import Refreshed as Refreshed, Revisit as Revisit
from .review.report import Report as Report
from .review.templates import Template as Template, TemplateEntry as TemplateEntry
from .space import Space as Space
from .standalone import fetch as fetch
from .upkeep.check import Checked as Checked, Problem as Problem
from .upkeep.demo import Demo as Demo, Step as Step
from .upkeep.doctor import Diagnosis as Diagnosis, Finding as Finding
from .upkeep.init import Initialised as Initialised

__version__: str
