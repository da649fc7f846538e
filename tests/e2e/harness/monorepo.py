"""A git repository that several owners share."""

import json

from harness.daemon import Repository
from harness.topickeeper import Json, Topickeeper


class Monorepo(Repository):
    """Each owner has the folder and the topic prefix of its own name."""

    def __init__(self, keeper: Topickeeper, *owners: str) -> None:
        super().__init__(keeper)
        self._keeper = keeper
        self.owners: dict[str, Json] = {
            owner: {"manifests": [owner], "topics": [f"{owner}.*"]} for owner in owners
        }
        self.save_settings()
        for owner in owners:
            (self.folder / owner).mkdir()
            self.declare(owner)

    def save_settings(self, **other: object) -> None:
        self._keeper.write("topics/topickeeper.yaml", json.dumps({"owners": self.owners, **other}))

    def declare(self, owner: str, *topics: Json) -> None:
        self._keeper.declare(*topics, file=f"{owner}/topics.yaml")

    def write(self, path: str, document: object) -> None:
        self._keeper.write(f"topics/{path}", json.dumps(document))

    def break_manifest(self, owner: str) -> None:
        self.declare(owner, {"name": f"{owner}.log", "partitons": 1})


def by_owner(status: Json, field: str) -> dict[str, object]:
    """One field of each of `owners` in the daemon's status."""
    return {owner["name"]: owner[field] for owner in status["owners"]}
