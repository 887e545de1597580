"""What the tests of web search share."""

import pytest

from webspace import WebspaceError

CHALLENGE = '<!doctype html><title>DuckDuckGo</title><form id="challenge-form">Select the ducks.</form>'


def error_of(call, *arguments, **options):
    with pytest.raises(WebspaceError) as caught:
        call(*arguments, **options)
    return caught.value
