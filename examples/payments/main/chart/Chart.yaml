apiVersion: v2
name: payments-api
version: 1.0.0
