"""Writes the model that a file holds in ONNX's text syntax. `//` starts a comment line."""

import sys
from pathlib import Path

import onnx.parser

lines = Path(sys.argv[1]).read_text().splitlines()
text = "\n".join(line for line in lines if not line.lstrip().startswith("//"))
Path(sys.argv[2]).write_bytes(onnx.parser.parse_model(text).SerializeToString())
