apiVersion: v2
name: syncplan
description: Says what Argo CD will do with a pull request, and whether it can be undone.
version: 0.3.0
appVersion: 0.3.0
