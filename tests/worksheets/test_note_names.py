from tests.worksheets.samples import listing


def test_ankis_names_are_those_of_the_former_reading():
    entries = listing("Borrow (v)\nturn on/off\nput sth off\ntoward(s)", for_pins=True).entries
    assert [entry.name for entry in entries] == ["Borrow", "turn on/turn off", "put sth off", "toward"]
