import io
from urllib.parse import unquote

import pandas as pd
import pytest

import motifviz as mv
from motifviz.formats.output import table_text
from motifviz.models import examples


@pytest.fixture(scope="module")
def scan():
    settings = {"annotation": examples.ecoli_genes(), "pvalue": 1e-3}
    return mv.SiteScan(
        motifs=[examples.lexa(), mv.jaspar()["MA0139"]], sequences=examples.sos_promoters(), **settings
    ).run()


def rows(text):
    return [line.split("\t") for line in text.splitlines() if not line.startswith("#")]


def test_tsv_is_what_any_other_table_would_be(scan):
    assert scan.text() == table_text(scan.hits)
    assert pd.read_csv(io.StringIO(scan.text()), sep="\t").pvalue.tolist() == pytest.approx(scan.hits.pvalue, rel=1e-5)


def test_bed_and_gff3_give_back_the_letters_from_the_genome(scan):
    genome, bed, gff = examples.ecoli_genome().load(), rows(scan.text("bed")), rows(scan.text("gff3"))
    assert set(zip(scan.hits.strand, scan.hits.genome_strand, strict=True)) == {(a, b) for a in "+-" for b in "+-"}
    assert [int(row[1]) for row in bed] == sorted(scan.hits.genome_start)
    for (chromosome, start, end, _, score, strand), feature in zip(bed, gff, strict=True):
        tags = dict(pair.split("=") for pair in feature[8].split(";"))
        assert [feature[0], int(feature[3]) - 1, feature[4], feature[6]] == [chromosome, int(start), end, strand]
        assert genome.site(genome.names.index(chromosome), int(start), int(end), strand) == tags["site"]
        assert 10 ** (-int(score) / 10) == pytest.approx(float(tags["pvalue"]), rel=0.13)


def test_names_stay_text():
    name = '=a b;c,"d"\te'
    scan = mv.SiteScan(motifs=mv.Motif.from_sites(["TGACCTCATC"], name=name), sequences={name: "TGACCTCATC"}).run()
    assert pd.read_csv(io.StringIO(scan.text()), sep="\t").motif[0] == "'" + name
    assert rows(scan.text("bed"))[0][:4] == ["'=a_b;c,_d__e", "0", "10", "'=a_b;c,_d__e"]
    (feature,) = rows(scan.text("gff3"))
    assert unquote(feature[0]) == unquote(feature[8].split(";")[0].removeprefix("Name=")) == name


def test_save_goes_by_the_ending_and_replaces_nothing(scan, tmp_path):
    scan.save(tmp_path / "hits.gff3")
    assert (tmp_path / "hits.gff3").read_text().startswith("##gff-version 3\n# Background: ")
    with pytest.raises(FileExistsError):
        scan.save(tmp_path / "hits.gff3")
