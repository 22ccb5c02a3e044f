"""The parts of compare.py, one job to a module."""
