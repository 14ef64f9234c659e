"""Wakes a resource when one of its children, or something that its last run read, changes."""
