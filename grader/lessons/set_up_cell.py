# Run this cell first. It finds your code, and picks up each edit you save.
import sys
from pathlib import Path

import matplotlib.pyplot as plt  # noqa: F401
import numpy as np  # noqa: F401
from IPython import get_ipython

# On Colab, this is where you put the folder in Drive.
COLAB_FOLDER = "/content/drive/MyDrive/assignment1"

here = Path(globals().get("__vsc_ipynb_file__", ".")).resolve()  # VS Code
if "google.colab" in sys.modules:
    sys.modules["google.colab"].drive.mount("/content/drive")
    here = Path(COLAB_FOLDER)
homes = [p for p in (here, *here.parents) if (p / "cs231n/autoreload.py").exists()]
assert homes, f"{here} has no cs231n folder. Keep this notebook beside it."
sys.path.insert(0, str(homes[0]))

from cs231n import autoreload, check  # noqa: E402, F401

autoreload.reload_on_save(get_ipython())
print("Ready. Your code goes in", homes[0] / "cs231n")
