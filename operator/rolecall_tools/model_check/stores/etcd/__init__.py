"""The model of an EtcdCluster."""

from rolecall_tools.model_check.stores.etcd.model import EtcdModel

MODEL = EtcdModel
