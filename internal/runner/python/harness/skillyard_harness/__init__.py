"""Runs a skill's calls, each in a fork of one warm interpreter."""
