"""Drives the topickeeper binary and real Kafka clusters for the end-to-end tests."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
