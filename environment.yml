# Written by `grader build` from pyproject.toml.
name: cs231n-grader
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
  - nbgrader>=0.9.5,<0.10
  - jupyter_server>=2.15,<3
  - tornado>=6.4
  - nbconvert>=7.16.5
  - nbformat>=5.10
  - nbclient>=0.10
  - traitlets>=5.14
  - sqlalchemy>=2.0,<2.2
  - ipython>=8.18,<10
  - jinja2>=3.1
  - click>=8.2
  - jupytext>=1.16
  - markdown-it-py>=3
  - mdit-py-plugins>=0.4
  - latex2mathml>=3.77
  - beautifulsoup4>=4.12
  - pypdf>=5
  - pyyaml>=6
  - python-dateutil>=2.8.2
  - tzdata>=2024.1
  - scipy>=1.11
  - filelock>=3.13
  - psutil>=5.9
  - threadpoolctl>=3.2
  - pip
  - pip:
      - -e .
