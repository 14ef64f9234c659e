import json

from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.redis.compact_views import compacted, expanded
from plugins.module_utils.redis.summary import summary
from plugins.module_utils.redis.topology import parse_nodes

LINES = st.builds(
    "{} 10.0.0.1:6379@16379 {} - {} 17 1 connected{}".format,
    st.sampled_from("abcd"),
    st.sampled_from(["master", "myself,master", "master,fail"]),
    st.sampled_from([0, 15, 16]),
    st.sampled_from(["", " 0-5", " 0-5 [6->-b]"]),
)
VIEWS = st.none() | st.lists(LINES, min_size=1, unique_by=lambda line: line[0])


def in_any_order(nodes):
    return [node | {"view": sorted(map(json.dumps, node["view"]))} if "view" in node else node for node in nodes]


@given(st.lists(VIEWS, max_size=6))
def test_every_view_comes_back_whole_after_its_way_through_json(views):
    nodes = [{"view": parse_nodes("\n".join(lines))} if lines else {"reachable": False} for lines in views]
    assert in_any_order(expanded(json.loads(json.dumps(compacted(nodes))))) == in_any_order(nodes)
    assert expanded(nodes) == nodes


def text_of(own, nodes, pong=1):
    return "".join(
        f"n{n} 10.0.0.{n}:6379@16379 {'myself,' * (n == own)}master - 0 {pong + n} 1 connected {n}\n" for n in nodes
    )


def test_a_settled_cluster_takes_room_in_proportion_to_its_size():
    nodes = [{"view": parse_nodes(text_of(own, range(50), pong=own))} for own in range(50)]
    assert sum(len(node["view"]) for node in compacted(nodes)) == 50 + 49 * 2


def test_a_summary_changes_with_the_topology_and_not_with_the_pings():
    def of(text):
        return summary(text, "cluster_state:ok", {}, [])

    text = text_of(0, range(3))
    assert of(text) == of(text_of(0, reversed(range(3)), pong=99).replace(" - 0 ", " - 98 "))
    changes = [("connected 2", "connected 2-3"), ("connected 0", "connected 0 [0->-n1]"), (" master", " master,fail?")]
    assert all(of(text.replace(old, new)) != of(text) for old, new in changes)
