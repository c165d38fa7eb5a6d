import io
import re

from django.core.management import call_command

from tests.support.api import openapi

ROUTES = """
    POST auth/login/ POST auth/logout/ POST auth/register/ GET me/ GET me/statement/ GET me/stays/
    GET tables/ GET tables/{slug}/ GET tables/{slug}/events/ POST tables/{slug}/join/
    POST tables/{slug}/actions/ POST tables/{slug}/top-up/ POST tables/{slug}/leave/
    POST tables/{slug}/sit-out/ POST tables/{slug}/sit-in/ GET rounds/ GET rounds/{id}/ GET matches/{id}/
    POST cage/deposits/ POST cage/withdrawals/ GET reports/rake/ GET reports/trial-balance/
"""


def test_schema_is_valid_with_no_warnings():
    out = io.StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=out)
    assert out.getvalue().startswith("openapi: 3.")


def test_released_routes_are_all_there():
    documented = {
        (method.upper(), path.removeprefix("/api/v1/"))
        for path, methods in openapi()["paths"].items()
        for method in methods
    }
    assert documented >= set(re.findall(r"(GET|POST) (\S+)", ROUTES))


def test_no_component_borrows_its_base_class_description():
    descriptions = [part.get("description") for part in openapi()["components"]["schemas"].values()]
    described = list(filter(None, descriptions))
    assert len(described) == len(set(described)) > 0


def test_schema_needs_no_token(api):
    assert api().get("schema/").json()["paths"].keys() == openapi()["paths"].keys()


def test_the_reference_loads_only_from_this_site(db, client):
    page = client.get("/api/v1/docs/").text
    assets = re.findall('(?:src|href)="(.*?)"', page)
    assert "/api/v1/schema/" in page
    assert {asset.split("/")[1] for asset in assets} == {"static"}
    for asset in assets:
        assert b"".join(client.get(asset).streaming_content)
