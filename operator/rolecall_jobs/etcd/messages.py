"""The fields of etcd's gRPC messages that the Jobs use. Their numbers, from etcd's rpc.proto, hold for all of etcd 3.

They are declared here because generated code would have to be generated again for new releases of protobuf.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_BOOL, _BYTES, _STRING = _Field.TYPE_BOOL, _Field.TYPE_BYTES, _Field.TYPE_STRING
_INT64, _UINT64 = _Field.TYPE_INT64, _Field.TYPE_UINT64

# For each message, the number and type of each field. A type in quotes is another message.
_MESSAGES: dict[str, dict[str, tuple[int, _Field.Type.ValueType | str]]] = {
    "ResponseHeader": {"cluster_id": (1, _UINT64), "revision": (3, _INT64)},
    "AuthenticateRequest": {"name": (1, _STRING), "password": (2, _STRING)},
    "AuthenticateResponse": {"token": (2, _STRING)},
    "RangeRequest": {"key": (1, _BYTES), "range_end": (2, _BYTES), "count_only": (9, _BOOL)},
    "RangeResponse": {"header": (1, "ResponseHeader"), "count": (4, _INT64)},
    "SnapshotRequest": {},
    "SnapshotResponse": {"blob": (3, _BYTES)},
    "StatusRequest": {},
    "StatusResponse": {"version": (2, _STRING)},
}


def _declare() -> descriptor_pool.DescriptorPool:
    file = descriptor_pb2.FileDescriptorProto(name="rpc.proto", syntax="proto3")
    for message, fields in _MESSAGES.items():
        declared = file.message_type.add(name=message)
        for name, (number, kind) in fields.items():
            if isinstance(kind, str):
                declared.field.add(name=name, number=number, type=_Field.TYPE_MESSAGE, type_name=kind)
            else:
                declared.field.add(name=name, number=number, type=kind)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _declare()


def named(name: str) -> Any:
    """Returns the class of a message."""
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(name))
