"""Measuring: from scores to metrics, reports and comparisons."""
