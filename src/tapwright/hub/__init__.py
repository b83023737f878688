"""Phones as a service: tasks over HTTP, phones that dial in, workers on other hosts, and a console."""
