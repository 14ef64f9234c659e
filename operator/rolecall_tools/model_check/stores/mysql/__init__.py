"""The model of a MySQLCluster."""

from rolecall_tools.model_check.stores.mysql.model import MysqlModel

MODEL = MysqlModel
