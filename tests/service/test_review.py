import pytest


@pytest.mark.parametrize("path", ["/", "/review/"])
def test_a_near_address_leads_to_the_page_of_the_same_mailbox(server, path):
    response = server.http.get(f"{path}?mailbox=a%2Fb", follow_redirects=True)
    assert str(response.url) == f"{server.url}/review?mailbox=a%2Fb"
    assert response.headers["content-type"] == "text/html; charset=utf-8"


@pytest.mark.parametrize("path", ["/review", "/review/app.js", "/review/icon.svg"])
def test_the_page_allows_nothing_inline_foreign_or_framed(server, path):
    headers = server.http.get(path).raise_for_status().headers
    rules = dict(rule.split(" ", 1) for rule in headers["content-security-policy"].split("; "))
    assert rules["default-src"] == rules["frame-ancestors"] == "'none'"
    assert set(rules.values()) == {"'none'", "'self'", "'script'"}
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("name", ["nothing.js", "base", "..%2Fsettings.py", "base%2F..%2Fapp.js"])
def test_only_the_pages_own_files_are_served(server, name):
    assert server.http.get(f"/review/{name}").json()["code"] == "file_not_found"
