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
def test_any_routes_give_one_file_that_has_each_place_once_and_no_syntax_of_theirs(specs, chance):
    routes = [{"metadata": {"name": str(n), "creationTimestamp": "t"}, "spec": spec} for n, spec in enumerate(specs)]
    plan = gateway_plan(routes, SERVICES, {})
    assert gateway_plan(chance.sample(routes, len(routes)), SERVICES, {}) == plan and len(plan["verdicts"]) == len(
        routes
    )
    for server in plan["servers"]:
        places = [(each["path"], each["exact"]) for each in server["locations"]]
        assert len(set(places)) == len(places)
        assert all(re.fullmatch(r"[\w.*/~-]+", text) for text in (server["host"], *(path for path, _ in places)))
