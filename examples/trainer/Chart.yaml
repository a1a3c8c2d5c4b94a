apiVersion: v2
name: trainer
description: Fences in training workers, collects their results, and upgrades itself every hour
type: application
version: 1.4.3
appVersion: "2.1.0"
