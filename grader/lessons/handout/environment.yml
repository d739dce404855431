name: cs231n
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=1.26
  - matplotlib>=3.8
  - requests>=2.32
  - urllib3>=2.2
  - tqdm>=4.66
  - jupyterlab>=4.2
  - filelock>=3.13
