# llama.cpp's GGUF converter, installed only when the hub has a model as safetensors alone.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - llama.cpp=8224=cpu* # newer builds leave out convert_hf_to_gguf.py
  - python=3.13
  - pytorch=*=cpu*
  - transformers
  - sentencepiece
  - pip
  - pip:
      - gguf==0.18.0 # the release that goes with that build
