# The application finds its address, login and CA in the Secret orders-connection.
apiVersion: rolecall.dev/v1alpha1
kind: MySQLDatabase
metadata:
  name: orders
spec:
  cluster: shop
