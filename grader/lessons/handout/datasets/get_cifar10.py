"""Download CIFAR-10: python datasets/get_cifar10.py"""

import sys
from pathlib import Path

if __name__ == "__main__":
    # The cs231n beside this folder must win over any that is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from cs231n.download import main

    sys.exit(main())
