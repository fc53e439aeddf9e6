"""The inner loops: plain Python, which Cython compiles with the C types in the .pxd files.

They take buffers and return numbers. Every price comes from `Prices` or from a table of the model.
"""
