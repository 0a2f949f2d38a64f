# SPDX-License-Identifier: MIT
"""The test runner's plug-ins, and helpers for tests."""
