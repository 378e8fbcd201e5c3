"""``python -m motifviz``."""

from motifviz.cli.main import main

raise SystemExit(main())
