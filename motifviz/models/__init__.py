"""The param models that users hold."""

import lazy_loader

__getattr__ = lazy_loader.attach(__name__, ["examples"])[0]  # For `motifviz.examples`.
