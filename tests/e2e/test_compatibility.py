"""What users wrote for format version 1 keeps its meaning. The files in stored/ never change."""

import json
import shutil

import pytest

from harness import ROOT

STORED = ROOT / "tests/e2e/stored"


def narrowed(value, like):
    """`value` without the fields that were added after `like` was frozen."""
    if isinstance(like, dict):
        return {key: narrowed(value[key], like[key]) for key in like}
    if isinstance(like, list):
        return [narrowed(*pair) for pair in zip(value, like, strict=True)]
    return value


def test_manifests_and_settings_of_version_1_keep_their_meaning(offline, tmp_path):
    shutil.copytree(STORED / "repository-1", tmp_path, dirs_exist_ok=True)
    frozen = json.loads((STORED / "validate-1.json").read_text())
    shown = offline.run("validate", "--cluster", "prod", "--output", "json").expect(0).json
    assert narrowed(shown, frozen) == frozen


@pytest.mark.parametrize("file", ["topickeeper.yaml", "topics.yaml"])
def test_a_newer_version_is_refused_by_number(offline, tmp_path, file):
    shutil.copytree(STORED / "repository-1", tmp_path, dirs_exist_ok=True)
    offline.write(file, (tmp_path / file).read_text().replace("version: 1", "version: 2"))
    said = offline.run("validate").expect(1).stderr
    assert f"{file}:1:10: error: unknown format version '2'" in said
