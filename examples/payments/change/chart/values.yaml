image:
  repository: example.com/payments-api
  tag: 1.5.0
replicas: 1
database:
  secret: db
