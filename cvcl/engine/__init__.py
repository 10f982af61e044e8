"""The graph of operations, its split into kernels, and their launch. docs/architecture.md is the guide."""
