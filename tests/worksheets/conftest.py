import pytest
from anki.collection import Collection, ImportAnkiPackageRequest


@pytest.fixture
def import_deck(tmp_path):
    """Imports a deck's file into one collection, and returns the id of every note by its deck and its front."""
    collection = Collection(str(tmp_path / "collection.anki2"))

    def notes(path):
        collection.db.execute("update notes set mod = mod - 100")  # Anki updates a note only from a newer one
        collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(path)))
        cards = map(collection.get_card, collection.find_cards(""))
        return {(collection.decks.name(card.did), card.note()["Gap"]): card.note().guid for card in cards}

    yield notes
    collection.close()
