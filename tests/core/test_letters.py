import itertools
import math

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st

from motifviz.core.alphabet import DNA, PROTEIN, RNA, Alphabet
from motifviz.core.background import Background, count_words
from motifviz.core.sequences import Sequences, unique_names

dna = st.text("ACGTN", max_size=30)


@given(dna)
def test_case_and_u_do_not_matter(text):
    assert DNA.decode(DNA.encode(text.lower().replace("t", "u"))) == text


@given(dna)
def test_reverse_complement(text):
    expected = text.translate(str.maketrans("ACGT", "TGCA"))[::-1]
    assert DNA.decode(DNA.reverse_complement(DNA.encode(text))) == expected


@pytest.mark.parametrize(
    ("text", "alphabet"), [("acgtnn", DNA), ("ACGUU", RNA), ("TGASTCAYR", DNA), ("MKVLAAGIC", PROTEIN)]
)
def test_guess(text, alphabet):
    assert Alphabet.guess(text) == alphabet


def test_a_stray_symbol_is_placed():
    with pytest.raises(ValueError, match="sequence 'b': 'é' at position 3"):
        Sequences.from_strings({"a": "ACGT", "b": "ACéT"})


@given(st.lists(st.sampled_from(["", "a", "a_2", "s_1", "b"])))
def test_names_become_unique_and_first_uses_stay(names):
    unique = unique_names(names, "s")
    assert len(set(unique)) == len(names)
    assert set(names) - {""} <= set(unique)


@given(st.lists(dna, min_size=1), st.data())
def test_take(texts, data):
    indices = data.draw(st.lists(st.integers(0, len(texts) - 1)))
    assert list(Sequences.from_strings(texts, alphabet=DNA).take(indices)) == [texts[i] for i in indices]


@given(st.lists(dna, min_size=1), st.integers(0, 2))
def test_word_counts_match_string_search(texts, order):
    words = ["".join(word) for word in itertools.product("ACGT", repeat=order + 1)]
    expected = [sum(text.startswith(word, i) for text in texts for i in range(len(text))) for word in words]
    assert count_words(Sequences.from_strings(texts, alphabet=DNA), order).ravel().tolist() == expected


@pytest.fixture
def chain():
    return Background(np.random.default_rng(0).dirichlet(np.full(64, 5.0)).reshape(4, 4, 4))


def test_probability_of_a_sequence(chain):
    words = chain.words
    expected = words[0, 1, 2] * words[1, 2, 3] / words[1, 2].sum() * words[3, 3].sum()
    assert chain.log_probabilities(Sequences.from_strings(["ACGTNTT"])).sum() == pytest.approx(math.log(expected))


def test_fitting_recovers_the_sampled_chain(chain):
    fitted = Background.fit(chain.sample([400_000], np.random.default_rng(1)), 2)
    assert np.abs(fitted.conditional() - chain.conditional()).max() < 0.02


def test_fitting_both_strands_equals_adding_the_reverse_complement():
    one = Background.fit(Sequences.from_strings(["AACAG"] * 2), 1, both_strands=True)
    assert np.allclose(one.words, Background.fit(Sequences.from_strings(["AACAG", "CTGTT"]), 1).words)


def test_texts_as_python_users_hold_them():
    records = [SeqRecord(Seq("ACGT")), " acgt\n"]
    assert list(Sequences.from_strings(records)) == ["ACGT", "ACGT"]
    for texts, cause in ((["sites.txt"], "file's name"), (["ACGT", float("nan")], "missing")):
        with pytest.raises(ValueError, match=cause):
            Sequences.from_strings(texts)
