# The embedded model's server, installed on first use where bancada was installed without it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - llama.cpp=*=cpu*
