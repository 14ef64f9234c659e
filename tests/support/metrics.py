import socket
import ssl
import urllib.error
import urllib.request

from prometheus_client.parser import text_string_to_metric_families


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def fetch(url, **headers):
    """The status and the text. The operator's own certificate is signed by nobody."""
    anyone = urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), anyone)
    try:
        return 200, opener.open(urllib.request.Request(url, headers=headers), timeout=30).read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def value(text, name, /, **labels):
    """The sum of the samples, or None if there is none."""
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    found = [each.value for each in samples if each.name == name and labels.items() <= each.labels.items()]
    return sum(found) if found else None
