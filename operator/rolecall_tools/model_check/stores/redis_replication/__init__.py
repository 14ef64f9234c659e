"""The model of a Redis."""

from rolecall_tools.model_check.stores.redis_replication.model import RedisReplicationModel

MODEL = RedisReplicationModel
