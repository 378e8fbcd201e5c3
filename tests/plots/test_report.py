import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import holoviews as hv
import numpy as np
import pytest

import motifviz as mv
from motifviz.plots import discovery as plots
from motifviz.plots.chart import Chart, boxes
from motifviz.plots.chart_svg import chart_svg
from motifviz.plots.report import MOST_ROWS, discovery_report

MARKUP = "<img src=x>&"


@pytest.fixture(scope="module")
def run():
    planted = mv.plant_sites("TGACGTCATTGC", 300, 60).sequences
    sequences = replace(planted, names=(MARKUP, *planted.names[1:]), source=MARKUP, notes=(MARKUP,))
    known = mv.Motif.from_sites(["GCAATGACGTCAAA"] * 5, name=MARKUP)
    known.metadata = {"family": MARKUP}
    return mv.DiscoveryRun(sequences=sequences, library=[known, *mv.jaspar("fungi")], width_range=(12, 12)).run()


def test_the_report_is_small_fetches_nothing_and_keeps_names_as_text(run):
    enrichment = mv.MotifEnrichment(sequences=run.sequences, library=run.library[:3]).run()
    report, tags, texts = discovery_report(run, enrichment), [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(report)
    assert not {"img", "script", "link"} & {tag for tag, _ in tags}
    assert all(value.startswith("#") for _, pairs in tags for name, value in pairs if name in ("href", "src"))
    words = "".join(texts)
    for expected in (f"It resembles {MARKUP}", run.command, run.verdict, enrichment.answer, f"first {MOST_ROWS}"):
        assert expected in words
    assert "searched 300 DNA sequences of 60 bp" in words
    assert len(report.encode()) < 100_000


def test_the_site_map_draws_each_site_where_the_table_has_it(run):
    drawn, sites = plots.site_map.chart(run, first=10, rows=5).layers[-1].positions, run.sites.iloc[10:15]
    assert (drawn["left"].tolist(), drawn["right"].tolist()) == (sites["start"].tolist(), sites["end"].tolist())
    assert ((drawn["bottom"] < -np.arange(10, 15)) == (sites["strand"] == "-")).all()


def test_a_match_is_drawn_under_the_letters_that_it_shares(run):
    letters = plots.match_logos.chart(run, top=1).layers[0]
    tall = letters.positions["top"] - letters.positions["bottom"] > 1
    upper = letters.positions["bottom"] > 2
    rows = [
        dict(zip(letters.positions["left"][tall & row], letters.extras["tip0"][tall & row], strict=True))
        for row in (upper, ~upper)
    ]
    assert len(rows[0]) == 12
    assert rows[0].items() <= rows[1].items()


def test_every_plot_renders_in_a_notebook(run):
    figures = [
        plot(run) for plot in (plots.site_map, plots.match_logos, plots.position_histogram, plots.dinucleotide_map)
    ]
    figures += [plots.motif_logos(run.record.discovery.motifs), plots.convergence(()), plots.gap_histogram(run)]
    assert all(hv.render(figure).renderers for figure in [*figures, plots.width_scores(run)])


def test_svg_marks_line_up_with_their_axis():
    svg = ElementTree.fromstring(chart_svg(Chart([boxes([20], [60], 0, 1)], xlim=(0, 100), ylim=(0, 7))))
    ticks = {text.text: float(text.get("x")) for text in svg.iter("text")}
    box = svg.find("rect")
    assert float(box.get("x")) == ticks["20"]
    assert float(box.get("x")) + float(box.get("width")) == pytest.approx(ticks["60"])


def test_a_motif_that_could_be_chance_does_not_look_confident():
    sequences = mv.Background.uniform().sample([60] * 10, np.random.default_rng(0))
    run = mv.DiscoveryRun(sequences=sequences, width_range=(6, 10)).run()
    assert re.search(r'NOT significant.*\n<div class="chance">', discovery_report(run))
    assert plots.motif_logos.chart(run.record.discovery.motifs).layers[-1].positions["top"].tolist() == [2]
