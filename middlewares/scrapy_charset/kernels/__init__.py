"""The inner loops: plain Python, which Cython compiles with the C types in the .pxd files.

They hold no policy: every price comes from `Prices` or from a table of the model.
"""
