import bz2
import gzip
import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifviz import Content, Sequences, read_input, read_sequences
from tests.naive import formats as naive

A, B = "ACGTTGCAAGGCTTAACCGGATAT", "TTGACATATAATGCGCATGC"
FASTA = f">gène first\n{A[:10]}\n{A[10:]}\n>b\n{B}\n"


def genbank(name, letters):
    return (
        f"LOCUS       {name:<16}{len(letters):>12} bp    DNA     linear   BCT 01-JAN-2020\nVERSION     {name}\n"
        f"FEATURES             Location/Qualifiers\nORIGIN\n        1 {letters[:10].lower()} {letters[10:20]}"
        f" {letters[20:]}\n//\n"
    )


@pytest.mark.parametrize(
    "data",
    [
        FASTA.encode(),
        gzip.compress(FASTA.encode()),
        bz2.compress(FASTA.encode()),
        FASTA.replace("\n", "\r\n").encode("utf-8-sig"),
        FASTA.replace("\n", "\r").encode(),
        FASTA.encode("utf-16"),
        FASTA.encode("cp1252"),
        FASTA.replace("\n", "\n\n").lower(),
        "My promoters\n; a comment\n" + FASTA.replace("\n", " \n  "),
        f">gène\n1 {A[:10]} {A[10:20]}\n21 {A[20:]}\n>b\n{B}",
        f"```\n{FASTA}```\n",
        f"name,sequence\ngène,{A}\nb,{B}\n",
        f"Table 1;;\n;;\nscore;Sequence;Gene\n1,5;{A};gène\n2,5;{B};b\n;;\n",
        f'"gène"\t"{A[:10]}\n{A[10:]}"\n"b"\t"{B}"\n',
        f"gène  {A}\nb     {B}\n",
        f"gène {A[:10]} {A[10:]}\nb {B[:10]} {B[10:]}\n",
        f"gène\t5'-{A}-3'\nb\t5'-{B}-3'\n",
        f"@gène\n{A}\n+\n{'I' * len(A)}\n@b\n{B}\n+\n{'I' * len(B)}\n",
        genbank("gène", A) + genbank("b", B),
    ],
    ids=range(19),
)
def test_files_as_users_save_them_give_the_same_sequences(data):
    sequences = read_sequences(Content(data))
    assert (sequences.names, list(sequences), sequences.alphabet.name) == (("gène", "b"), [A, B], "dna")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{A}\n{B}", [A, B]),
        (f"sequence\n{A}\n{B}", [A, B]),
        (f"1. {A}\n2. {B}", [A, B]),
        (f"1 {A[:10]} {A[10:]}\n2 {B[:10]} {B[10:]}", [A, B]),
        (f"ORIGIN\n  1 {A[:10]} {A[10:20]}\n 21 {A[20:]}\n//", [A]),
        (f"{A[:10]} {A[10:20]}  20\n{A[20:]}  24", [A]),
        (f"1 {A[:10]} {A[10:]}", [A]),
        ("peptide\nMKVLAAGIVW\nMEEPQSDPSV", ["MKVLAAGIVW", "MEEPQSDPSV"]),
        ("id,sequence\nTP53,MEEPQSDPSV\nMYC,MPLNVSFTNR", ["MEEPQSDPSV", "MPLNVSFTNR"]),
        (f"{B * 3}\n{B * 3}\n{A}", [B * 6 + A]),
        (f"{B * 3}\n{B * 3}\n{B * 3}", [B * 3] * 3),
        ("acgu\nUUAG", ["ACGU", "UUAG"]),
    ],
)
def test_pasted_text(text, expected):
    assert list(read_sequences(Content(text))) == expected


def test_every_record_is_kept_and_changes_are_noted():
    sequences = read_sequences(Content(">a\nACGT\n>a\nACNN\n>\nGG\n>empty\n"))
    assert sequences.names == ("a", "a_2", "sequence_3", "empty")
    assert list(sequences) == ["ACGT", "ACNN", "GG", ""]
    for fact in ("4 DNA sequences", "'a' became 'a_2'", "No letters in 1 record", "2 letters (ambiguous)"):
        assert fact in " ".join(sequences.notes)


def test_masked_letters_are_skipped_only_on_request():
    assert read_sequences(Content(">a\nACgtAC"), skip_masked=True)[0] == "ACNNAC"
    assert read_sequences(Content(">a\nMKnlVW"), skip_masked=True)[0] == "MKXXVW"
    with pytest.raises(ValueError, match="every letter is lower case"):
        read_sequences(Content(">a\nacgt"), skip_masked=True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"PK\x03\x04\x14\x00word/document.xml", "Word"),
        (b"{\\rtf1 ACGT}", "Word"),
        (bytes(range(256)), "not a text file"),
        (gzip.compress(FASTA.encode())[:-12], "cut short"),
        (">a\nMKVLEEPQSDPSV", "protein .* but DNA is needed"),
        (f">a\n{A}\n>b\nACGT?ACGT", "sequence 'b': '\\?' at position 5"),
        (f"{A}\n{B}\nACGTZACGTAA", "line 3: 'Z' at position 5"),
        (f"{A}\n>b\n{B}", "before the first header"),
        ("Please find my sequences attached.", "no sequences were found"),
        ("lexA\nrecA\nsulA", "need a genome"),
        (f"a,{A},{B}\nb,{B},{A}", "columns 2 and 3 both"),
        (f'a,"{A}\nb,{B}\n', "quotation mark"),
        (genbank("a", A)[:-8], "cut short|cannot be read"),
    ],
    ids=range(14),
)
def test_bad_input_gives_one_line_with_file_place_and_cause(data, message):
    with pytest.raises(ValueError, match=rf"^my\.txt: .*({message})") as caught:
        read_sequences(Content(data, "my.txt"), alphabet="dna")
    assert "\n" not in str(caught.value)


def test_content_is_never_a_path_and_a_path_never_content(tmp_path):
    (path := tmp_path / "secret.fa").write_text(FASTA)
    for content in (Content(str(path)), Content("", str(path))):
        with pytest.raises(ValueError):
            read_sequences(content)
    with pytest.raises(ValueError, match=r"pass Content\(text\)"):
        read_sequences(FASTA)
    with pytest.raises(FileNotFoundError, match="ACGT: no such file"):
        read_sequences("ACGT")


def test_compression_is_told_from_content_not_the_ending(tmp_path):
    (tmp_path / "unpacked.fa.gz").write_bytes(FASTA.encode())
    (tmp_path / "packed.fa").write_bytes(gzip.compress(FASTA.encode()))
    assert [list(read_sequences(path)) for path in tmp_path.iterdir()] == [[A, B], [A, B]]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(gzip.compress(FASTA.encode()),), daemon=True).start()
    assert list(read_input(pipe)) == [A, B]


@given(st.lists(st.text("ACGTNacgtn", min_size=1, max_size=90), min_size=1, max_size=6), st.integers(1, 70))
def test_wrapping_case_and_order_change_nothing(texts, width):
    records = {f"s{index}": text for index, text in enumerate(texts)}
    for order in (records, dict(reversed(records.items()))):
        sequences = read_sequences(Content(naive.fasta(order, width)))
        assert {name: sequences[name] for name in sequences.names} == {k: v.upper() for k, v in records.items()}


@pytest.mark.parametrize("layout", [">a\nMKVLE{0}\n>b\nMEEP\nQSDP\n{0} \n", "id,sequence\na,MKVLE{0}\nb,MEEPQSDP{0}\n"])
def test_a_final_stop_reads_like_the_clean_file(layout):
    clean, stopped = (read_sequences(Content(layout.format(mark))) for mark in ("", "*"))
    assert (list(stopped), stopped.notes) == (["MKVLE", "MEEPQSDP"], clean.notes)


def test_other_stops_keep_their_place():
    assert list(Sequences.from_strings(["MKV*LE*", "MEEP"])) == ["MKVXLE", "MEEP"]
    assert list(read_sequences(Content(">a\nMKLE*\n>b\nMKLEP\n"))) == ["MKLEX", "MKLEP"]
