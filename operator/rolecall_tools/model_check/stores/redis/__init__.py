"""The model of a RedisCluster."""

from rolecall_tools.model_check.stores.redis.model import RedisModel

MODEL = RedisModel
