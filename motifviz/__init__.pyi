# lazy_loader reads this file and understands relative imports only.
# ruff: noqa: TID252
from .core.alphabet import Alphabet as Alphabet
from .core.background import Background as Background
from .core.progress import Cancelled as Cancelled
from .core.progress import Progress as Progress
from .core.record import Spacer as Spacer
from .core.sequences import Sequences as Sequences
from .core.version import __version__ as __version__
from .formats.sequences import read_sequences as read_sequences
from .models.discovery import DiscoveryRun as DiscoveryRun
from .models.library import jaspar as jaspar
from .models.library import read_motifs as read_motifs
from .models.library import write_motifs as write_motifs
from .models.motif import Motif as Motif
from .models.null import NullEnsemble as NullEnsemble
from .models.power import PowerStudy as PowerStudy
from .models.scan import SiteScan as SiteScan
from .models.significance import ic_pvalue as ic_pvalue
from .models.survey import Survey as Survey
