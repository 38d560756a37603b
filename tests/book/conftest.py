import pytest


@pytest.fixture(scope="module")
def browser(request):
    from tools.browser import chromium, firefox  # a machine that only trains has no Playwright

    with firefox() if request.config.getoption("--firefox") else chromium() as browser:
        yield browser
