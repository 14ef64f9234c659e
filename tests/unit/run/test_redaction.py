from rolecall.run.redaction import Secrets
from rolecall.util.mask import MASK


def knowing(**values):
    secrets = Secrets({"metadata": {"name": "my-store"}, "spec": {}})
    secrets.note({"items": [{"stringData": values}]})
    return secrets


def test_status_keeps_its_keys_and_the_names_that_a_short_value_is_part_of():
    secrets = knowing(user="master", password="hunter2", name="my-store")
    status = {"master": "my-store-master-0", "urls": ["redis://master:hunter2@my-store"]}
    assert secrets.mask_data(status) == {"master": "my-store-master-0", "urls": [f"redis://{MASK}:{MASK}@my-store"]}


def test_one_line_of_a_key_is_masked_and_a_port_is_not():
    secrets = knowing(key="-----BEGIN-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END-----\n", port="5432")
    assert secrets.mask("bad line MIIEvQIBADANBgkqhkiG9w0B at 5432") == f"bad line {MASK} at 5432"


def test_a_value_is_masked_as_kubectl_a_shell_and_yaml_quote_it():
    secrets = knowing(password="it's&Very<long")
    for shown in (
        r"it's\u0026Very\u003clong",
        r"it's\\u0026Very\\u003clong",
        """it'"'"'s&Very<long""",
        "it''s&Very<long",
    ):
        assert secrets.mask(f"[{shown}]") == "[********]"


def test_only_the_password_of_a_connection_secret_is_masked():
    address = {"provider": "rolecall", "username": "default", "host": "db.shop.svc"}
    secrets = knowing(**address, uri="https://db.shop.svc:2379", password="hunter2")
    text = "Run rolecall status. The default user cannot reach https://db.shop.svc:2379 with "
    assert secrets.mask(text + "hunter2") == text + MASK
    assert knowing(username="default").mask("default") == MASK
