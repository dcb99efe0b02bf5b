"""Typing noise, as compiled kernels over Arrow buffers."""
