"""Figures, findings and HTML pages. Everything here draws from plain data."""
