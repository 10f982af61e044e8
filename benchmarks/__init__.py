"""cvcl beside its peers. Run `scripts/bench --help`; docs/performance.md gives the method."""
