# SPDX-License-Identifier: GPL-2.0
"""The guest in which troubles are staged."""

import pytest
from cookbook import staging_guest
from host import Unavailable


@pytest.fixture(scope="module")
def guest():
    try:
        with staging_guest() as booted:
            yield booted
    except Unavailable as error:
        pytest.skip(str(error))
