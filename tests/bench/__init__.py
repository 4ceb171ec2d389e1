"""Benchmarks. They report figures beside targets, and are no part of the tests."""
