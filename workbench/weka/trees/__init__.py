"""Weka's trees: the schemes, and the kernels that grow and prune them."""
