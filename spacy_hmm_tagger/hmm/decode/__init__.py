"""The lattice of a batch, and the kernels that prune and search it."""
