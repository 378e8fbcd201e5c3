"""How much the readers take. ``docs/formats.md`` lists the same figures."""

MAX_FILE_BYTES = 500_000_000
"""Of a file that is read whole, after decompression. A genome that is streamed has no limit."""
MAX_UPLOAD_BYTES = 100_000_000
"""Of uploaded or pasted content, after decompression."""
MAX_LINES = 1_000_000
MAX_CELLS = 10_000_000
"""Lines and cells of a table or a file of matrices."""
MAX_LINE_LENGTH = 1_000_000
"""Of a line in a file of matrices."""
MAX_SEQUENCES = 2_000_000
"""Records or genes held in memory."""
MAX_LETTERS = 500_000_000
"""Letters cut from a genome at once."""
MAX_MOTIFS = 50_000
MAX_WIDTH = 2_000
MAX_SITES = 1_000_000_000
"""The largest total of a position, N."""


def check_limit(amount: float, limit: int, what: str, remedy: str = "split the file") -> None:
    """Refuse an ``amount`` of ``what`` that is over ``limit``."""
    if amount > limit:
        raise ValueError(f"{amount:,.0f} {what} are more than the limit of {limit:,}; {remedy}")
