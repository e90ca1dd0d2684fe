image:
  repository: example.com/payments-api
  tag: 1.4.2
replicas: 1
database:
  secret: db
legacyFlags: false
