apiVersion: v2
name: freshet
description: Runs `freshet serve`, which keeps materialized views fresh. Linted, but never installed in a cluster.
type: application
version: 0.1.0
appVersion: 0.1.0
