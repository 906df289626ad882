"""Installations, each with a throw-away HOME and prefix."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from guardsh.launcher import LauncherError, write_launcher

CHECKOUT = Path(__file__).parents[2]
INSTALLER = CHECKOUT / "install.sh"
A_DAY = r"""
git init -q . && cat > test_it.py <<'EOF'
def test_it():
    assert "$HOME" != ""
