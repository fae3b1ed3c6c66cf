"""Every op, checked three ways: a framework, the interpreter and the compiled code."""
