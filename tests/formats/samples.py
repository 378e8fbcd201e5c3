"""One small motif in every format that is read."""

SITES = ["ACGTA", "ACGTC", "ACGAA", "TCGTA", "ACCTA", "ACGTG", "GCGTA", "ACGTA"]
COUNTS = [[sum(site[at] == letter for site in SITES) for letter in "ACGT"] for at in range(5)]
SHARES = [[count / 8 for count in row] for row in COUNTS]


def by_position(table, separator=" ", first=None, order="ACGT"):
    cells = [[str(row["ACGT".index(letter)]) for letter in order] for row in table]
    rows = [([first % (at + 1)] if first else []) + row for at, row in enumerate(cells)]
    return "".join(separator.join(row) + "\n" for row in rows)


def by_letter(table, layout="{} {}", separator=" ", order="ACGT"):
    rows = [(letter, separator.join(str(row["ACGT".index(letter)]) for row in table)) for letter in order]
    return "".join(layout.format(*row) + "\n" for row in rows)


MEME = "MEME version 4\n\nALPHABET= ACGT\n\nMOTIF m1 one\nletter-probability matrix: {}\n" + by_position(SHARES)
_LETTERS = "<alphabet>" + "".join(f'<letter id="l{x}" symbol="{x}"/>' for x in "ACGT") + "</alphabet>"
_VALUES = "".join(f'<value letter_id="l{x}">{{}}</value>' for x in "ACGT")

WITH_COUNTS = {
    "fasta": "".join(f">s{i}\n{site}\n" for i, site in enumerate(SITES)),
    "lines": "\n".join(SITES).lower(),
    "numbered lines": "".join(f"{i} {site}\n" for i, site in enumerate(SITES, 1)),
    "site table": "id,site,a,b\n" + "".join(f"s{i},{site},1,2\n" for i, site in enumerate(SITES)),
    "jaspar sites": "".join(f">MA1 X {i}\n{'ac' * i}{site}ttg\n" for i, site in enumerate(SITES)),
    "clustal": "CLUSTAL W (1.83) multiple sequence alignment\n\n\n"
    + "".join(f"s{i}      {site}\n" for i, site in enumerate(SITES)),
    "stockholm": "# STOCKHOLM 1.0\n" + "".join(f"s{i} {site}\n" for i, site in enumerate(SITES)) + "//\n",
    "meme": MEME.format("alength= 4 w= 5 nsites= 8 E= 1e-1262"),
    "meme without w": MEME.format("nsites= 8.0"),
    "meme xml": f'<?xml version="1.0"?><MEME>{_LETTERS}<motifs><motif id="m1" sites="8"><probabilities>'
    + "<alphabet_matrix>"
    + "".join(f"<alphabet_array>{_VALUES.format(*row)}</alphabet_array>" for row in SHARES)
    + "</alphabet_matrix></probabilities></motif></motifs></MEME>",
    "streme xml": '<STREME><motifs><motif id="m1" train_pos_count="7" test_pos_count="1">'
    + "".join('<pos A="{}" C="{}" G="{}" T="{}"/>'.format(*row) for row in SHARES)
    + "</motif></motifs></STREME>",
    "jaspar": ">m1 one\n" + by_letter(COUNTS, "{} [{} ]"),
    "pfm": by_letter(COUNTS, "{1}"),
    "transfac": "AC  m1\nXX\nID  one\nP0 A C G T\n" + by_position(COUNTS, first="%02d").replace("\n", " N\n") + "//\n",
    "homer": ">ACGTA\tm1\t5.5\t-20.1\t0\tT:8.0(4.00%),B:2.0(1.00%),P:1e-8\n" + by_position(SHARES, "\t"),
    "bare columns": by_position(COUNTS, "\t"),
    "numbered bare columns": by_position(COUNTS, first="%d"),
    "other order": "T,A,G,C\n" + by_position(COUNTS, ",", order="TAGC"),
    "rows in another order": "pos 1 2 3 4 5\n" + by_letter(COUNTS, "{} | {}", order="TGAC").lower(),
    "from R": '"","A","C","G","T"\n' + by_position(COUNTS, ",", '"%d"'),
    "row names": "A\tC\tG\tT\n" + by_position(COUNTS, "\t", "%d"),
    "totals": "Pos,A,C,G,T,Total\n" + by_position(COUNTS, ",", "%d").replace("\n", ",8\n") + "Total,9,9,9,9,40\n",
    "title and blank lines": "Table 2: counts\n\nA C G T\n" + by_position(COUNTS).replace("\n", "\n\n"),
}
WITHOUT_N = {
    "meme": MEME.format("alength= 4 w= 5"),
    "homer": ">ACGTA\tm1\t5.5\n" + by_position(SHARES, "\t"),
    "cisbp": "TF\tT1\nTF Name\tone\nMotif\tm1\nPos\tA\tC\tG\tT\n" + by_position(SHARES, "\t", "%d"),
    "uniprobe": "m1\n" + by_letter(SHARES, "{}:\t{}", "\t"),
    "full uniprobe": "# Motif: ACGTA\tEnrichment Score: 0.49\n1\tACGTA\t0.49\n\nEnergy matrix for enoLOGOS\n\n"
    + by_letter([[-1, 2, 3, -4]] * 5, "{}:\t{}", "\t")
    + "\nProbability matrix\n\n"
    + by_letter(SHARES, "{}:\t{}", "\t"),
    "decimal commas": "Titel;;;\nA;C;G;T\n" + by_position(SHARES, ";").replace(".", ","),
    "spaced decimal commas": by_position(SHARES).replace(".", ","),
    "percent": "A,C,G,T\n" + by_position([[f"{100 * x}%" for x in row] for row in SHARES], ","),
}
