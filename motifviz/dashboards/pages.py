"""The app's pages: which model each shows, and how motifs pass between them."""

import functools
import importlib
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from panel.viewable import Viewable

from motifviz.dashboards.frame import Dashboard
from motifviz.dashboards.links import motif_token
from motifviz.dashboards.live import QUICK
from motifviz.models.base import Model
from motifviz.models.motif import Motif


@dataclass(frozen=True)
class Page:
    """A page, whose module ``motifviz.dashboards.<slug>`` is imported when it is first visited."""

    slug: str
    model: str
    question: str

    @property
    def title(self) -> str:
        """The name in the menu."""
        return self.slug.capitalize()

    @property
    def dashboard(self) -> type[Dashboard[Any]]:
        """The page's class."""
        return getattr(importlib.import_module(f"motifviz.dashboards.{self.slug}"), f"{self.title}Page")

    @functools.cached_property
    def example(self) -> Future[Model]:
        """The model that the page opens on, made in a thread when first asked for. Visitors get copies."""
        return QUICK.submit(self.dashboard.example)


PAGES = {
    page.slug: page
    for page in (
        Page("motif", "NullEnsemble", "Is this motif unusual?"),
        Page("power", "PowerStudy", "Could I detect it with my data?"),
        Page("discover", "DiscoveryRun", "What is in my sequences?"),
        Page("scan", "SiteScan", "Where does it bind?"),
        Page("survey", "Survey", "Is this collection unusual?"),
    )
}


def dashboard_for(model: Model) -> Dashboard[Any]:
    """The page that edits ``model``. A motif is shown with its null ensemble."""
    if isinstance(model, Motif):
        return _opened_on("motif", model)
    kinds = [kind.__name__ for kind in type(model).__mro__]
    for page in PAGES.values():
        if page.model in kinds:
            return page.dashboard(model)
    if "MotifEnrichment" in kinds:  # Part of the Discover page, and not in the menu.
        return importlib.import_module("motifviz.dashboards.discover_enrichment").EnrichmentPage(model)
    raise TypeError(f"{kinds[0]} has no dashboard")


def send_buttons(source: Dashboard[Any], motif: Callable[[Any], Motif], *slugs: str) -> Viewable:
    """Buttons that open ``motif(model)`` on other pages."""
    work = {PAGES[slug].title: lambda model, slug=slug: (slug, motif(model)) for slug in slugs}
    return source.actions("Open this motif in", work, lambda buttons, sent: send(source, *sent))


def send(source: Dashboard[Any], slug: str, motif: Motif) -> None:
    """Open ``motif`` on another page: in a new tab of the app or, in a notebook, beneath ``source``."""
    token = motif_token(motif) if source.in_app else None
    if token:
        source.address.open(f"{slug}?{urlencode({'motif': token})}")
    else:
        source.show_beneath(_opened_on(slug, motif))


def _opened_on(slug: str, motif: Motif) -> Dashboard[Any]:
    return PAGES[slug].dashboard(PAGES[slug].example.result().copy(), motif=motif)
