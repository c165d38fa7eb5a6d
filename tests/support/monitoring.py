"""Reading `/metrics` as Prometheus does."""

from prometheus_client.parser import text_string_to_metric_families

TOKEN = "metrics-token-" + "x" * 32
SCRAPER = {"Authorization": f"Bearer {TOKEN}"}


def samples(response):
    """Each value by its name, followed by any label's value: `casino_moves_total velvet`."""
    assert response.status_code == 200
    return {
        " ".join([sample.name, *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }
