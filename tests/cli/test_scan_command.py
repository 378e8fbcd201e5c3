import pytest

from motifviz.cli.main import main


@pytest.fixture
def scan(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(["scan", *line.split()]) == status
        out, err = capsys.readouterr()
        return [row.split("\t") for row in out.splitlines()], err

    return run


def test_files_give_the_table_and_the_notes(scan, tmp_path):
    (tmp_path / "sites.txt").write_text("TGACCTCATC\n" * 5)
    (tmp_path / "in.fa").write_text(">s one\nAATGACCTCATC\n")
    (header, hit), notes = scan("sites.txt in.fa --background uniform --summary summary.tsv")
    assert header == ["motif", "sequence", "start", "end", "strand", "score", "pvalue", "qvalue", "site"]
    assert hit[1:5] + hit[6:] == ["s", "2", "12", "+", "9.53674e-07", "5.72205e-06", "TGACCTCATC"]
    assert "Background: uniform" in notes
    assert "\texact\t6\t1\t" in (tmp_path / "summary.tsv").read_text()


def test_gene_names_and_peaks_agree_with_the_whole_genome(scan, tmp_path):
    (tmp_path / "genes.txt").write_text("sulA\n")
    (tmp_path / "peaks.bed").write_text("NC_000913.3\t1020900\t1021000\n")
    fixed = "--background uniform --pvalue 1e-8 --format bed"
    whole, _ = scan(f"example:lexa example:ecoli {fixed}")
    for regions in ("genes.txt", "peaks.bed"):
        (hit,), _ = scan(f"example:lexa {regions} --genome example:ecoli {fixed}")
        assert hit in whole


def test_best_and_model_comparison(scan):
    assert len(scan("example:crp example:crp --best")[0]) == 1 + 18
    assert [row[1] for row in scan("example:crp --compare-models")[0]] == ["model", "pwm", "markov", "tree", "mixture"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("example:lexa absent.fa", "absent.fa"), ("example:lexa example:crp --pvalue 0", "pvalue"),
     ("jaspar:MA0139 example:crp --model tree", "aligned sites"), ("example:lexa example:crp --out kept", "exists"),
     ("example:lexa example:crp --background 0.5,0.5", "4 frequencies"), ("example:lexa", "SEQUENCES")],
)  # fmt: skip
def test_bad_input_is_named_and_loses_nothing(scan, tmp_path, line, cause):
    (tmp_path / "kept").write_text("earlier results")
    rows, notes = scan(line, status=1)
    assert not rows
    assert cause in notes.splitlines()[-1]
    assert (tmp_path / "kept").read_text() == "earlier results"


def test_a_background_from_the_genome_gives_promoters_the_genomes_pvalues(scan):
    promoters, notes = scan("example:lexa example:sos --background-from example:ecoli --pvalue 1e-9")
    genome, _ = scan("example:lexa example:ecoli --pvalue 1e-9")
    assert "Markov order 2" in notes
    assert promoters[1][5:7] == genome[1][5:7]
