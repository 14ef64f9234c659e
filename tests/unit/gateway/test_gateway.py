import re

from hypothesis import given
from hypothesis import strategies as st

from examples.gateway.roles.gateway.filter_plugins.gateway import gateway_plan

SERVICES = [{"metadata": {"name": "shop"}, "spec": {"clusterIP": "10.0.0.1", "ports": [{"port": 80}]}}]
SPECS = st.fixed_dictionaries(
    {
        "host": st.sampled_from(["a.example", "*.example"]) | st.text('a.*;"{} \n$', max_size=4),
        "path": st.sampled_from(["/", "/a", "/a/"]) | st.text('/a.;"{} \n$\\', max_size=4),
        "backend": st.fixed_dictionaries({"service": st.sampled_from(["shop", "none"]), "port": st.just(80)}),
    },
    optional={"tls": st.just({})},
)


@given(st.lists(SPECS, max_size=6), st.randoms())
def test_the_plan_ignores_route_order_and_has_no_duplicate_location_or_nginx_syntax(specs, random):
    routes = [{"metadata": {"name": str(n), "creationTimestamp": "t"}, "spec": spec} for n, spec in enumerate(specs)]
    plan = gateway_plan(routes, SERVICES, {})
    assert gateway_plan(random.sample(routes, len(routes)), SERVICES, {}) == plan
    assert len(plan["statuses"]) == len(routes)
    for server in plan["servers"]:
        locations = [(each["path"], each["exact"]) for each in server["locations"]]
        assert len(set(locations)) == len(locations)
        assert all(re.fullmatch(r"[\w.*/~-]+", text) for text in (server["host"], *(path for path, _ in locations)))
