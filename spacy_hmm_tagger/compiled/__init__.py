"""How kernels are built and cached, and the pieces that they share.

A kernel is an inner loop, compiled by numba. It takes arrays, trusts every index and releases the
GIL. The Python code beside it checks the input.
"""
