# Everything that builds, runs, tests and lints bancada on the host. What cells see is in
# share/bancada/image.yml.
name: bancada
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx_linux-64=15
  - sysroot_linux-64>=2.28
  - cmake>=4.3
  - ninja
  - pkg-config
  # Libraries
  - xeus=6.0
  - xeus-zmq=4.0
  - nlohmann_json=3.12.0
  - cppzmq
  - openssl=3
  - cpr
  - cli11
  - tomlplusplus
  - fmt
  - inja
  - zstd
  - libsqlite
  - libxml2-devel>=2.14
  - libutf8proc
  # Programs the kernel starts: the image builder, the keyring's client and the embedded model's server
  - micromamba
  - libsecret
  - llama.cpp=*=cpu*
  # Jupyter
  - python=3.13
  - jupyterlab=4
  - nbconvert
  - ipykernel
  - plotly # its JupyterLab extension
  - papermill
  - jupyterhub-base
  - configurable-http-proxy
  # Tests and benchmarks
  - gtest
  - gmock
  - rapidcheck
  - pytest
  - jupyter_kernel_test
  - psutil
  - playwright-python
  - pandas
  - matplotlib-base
  # Linters and type checkers
  - clang-format=22
  - clang-tools=22
  - clang-22 # the headers that clang-tidy needs
  - ruff
  - mypy
  - shellcheck
  - nodejs=24
  # Not on conda-forge
  - pip
  - pip:
      - jupyter-kernel-gateway==3.0.1
