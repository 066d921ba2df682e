"""Lessons to models."""
