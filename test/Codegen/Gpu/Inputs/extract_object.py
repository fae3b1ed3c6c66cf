"""Copies the bytes of the one `gpu.object` in the MLIR on standard input to standard output."""

import re
import sys


def unescape(match):
    escaped = match[1]
    return escaped if len(escaped) == 1 else bytes.fromhex(escaped.decode())


(text,) = re.findall(rb'#gpu\.object<.*?"(.*)">', sys.stdin.buffer.read())
sys.stdout.buffer.write(re.sub(rb"\\([0-9A-F]{2}|.)", unescape, text))
