import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifviz.core.background import Background
from motifviz.core.sequences import Sequences
from motifviz.discovery.controls import cut_up, order_to_keep, relabelled, shuffled
from motifviz.discovery.repeats import COPY, SIMPLE, find_repeats
from motifviz.discovery.task import Settings
from tests.naive import auto as naive

TEXTS = st.lists(st.text("AACGTTN", max_size=60), min_size=1, max_size=4)


def dna(texts):
    return Sequences.from_strings(texts, alphabet="dna")


@given(TEXTS, st.integers(0, 3))
def test_a_shuffle_keeps_each_stretch_its_words(texts, order):
    for text, mixed in zip(texts, shuffled(dna(texts), np.random.default_rng(0), order), strict=True):
        for ours, theirs in zip(mixed.split("N"), text.split("N"), strict=True):
            assert len(ours) == len(theirs)
            assert naive.words(ours, order + 1) == naive.words(theirs, order + 1)


@pytest.mark.parametrize("order", [0, 1])
def test_all_shuffles_are_equally_likely(order):
    text, draws = "ACAGCAAT" if order else "AACGT", 12_000
    possible = {"".join(letters) for letters in itertools.permutations(text)}
    possible = {other for other in possible if naive.words(other, order + 1) == naive.words(text, order + 1)}
    seen = Counter(shuffled(dna([text] * draws), np.random.default_rng(0), order))
    expected = draws / len(possible)
    assert set(seen) == possible
    assert all(abs(count - expected) < 4 * expected**0.5 for count in seen.values())


def test_shuffles_keep_longer_words_only_where_they_matter():
    rng = np.random.default_rng(0)
    chain = Background(rng.dirichlet(np.full(256, 12.0)).reshape(4, 4, 4, 4))
    assert order_to_keep(chain.sample([200] * 30, rng)) == 3
    assert order_to_keep(Background.uniform().sample([200] * 30, rng)) == 2


@given(TEXTS, st.integers(1, 30), st.integers(0, 5))
def test_parts_know_where_they_came_from(texts, length, overlap):
    parts, owners, starts = cut_up(dna(texts), length, overlap)
    covered = set()
    for part, owner, start in zip(parts, owners, starts, strict=True):
        assert texts[owner][start : start + len(part)] == part
        covered |= {(owner, start + i) for i in range(len(part))}
    assert len(covered) == sum(map(len, texts))


def test_relabelling_keeps_every_sequence():
    texts = naive.random_texts(9, 12, 0)
    first, second = relabelled(dna(texts[:3]), dna(texts[3:]), np.random.default_rng(0))
    assert len(first) == 3
    assert sorted([*first, *second]) == sorted(texts) != [*first, *second]


def test_repeats_are_marked_and_random_letters_are_not():
    texts = naive.random_texts(20, 300, 0)
    assert not find_repeats(dna(texts), Settings()).any()
    texts[1] = texts[1][:100] + "CA" * 12 + texts[1][124:]
    texts[5] = texts[5][:50] + naive.reverse_complement(texts[2][100:180]) + texts[5][130:]
    texts[7] = texts[3]
    marks = find_repeats(dna(texts), Settings()).reshape(20, 300)
    assert (marks[1, 100:124] == SIMPLE).all()
    assert (marks[5, 50:130] == COPY).all() and (marks[7] == COPY).all()
    assert np.count_nonzero(marks) < 24 + 80 + 300 + 15
