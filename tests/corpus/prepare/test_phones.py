import polars as pl
import pytest

from wordpin.corpus.prepare.personal import personal_kinds


@pytest.mark.parametrize(
    ("language", "region", "phone", "harmless"),
    [
        ("es", None, "Es el 612 34 56 78.", "Número de pedido: 612345678."),
        ("es", "MX", "Es el 55 1234 5678.", "Es el 612 34 56 78."),
        ("it", None, "È il 312 345 6789.", "Costa 312.345.678 lire."),
        ("pt", None, "É o 912 345 678.", "A encomenda 912345678 chegou."),
        ("pt", None, "É o (11) 96123-4567.", "São 912 345 678 reais."),
        ("da", None, "Det er 32 12 34 56.", "Åbent 20.00-22.00 i dag."),
        ("no", None, "Det er 406 12 345.", "Det koster 40 600 000."),
        ("pl", None, "To 512 345 678.", "Numer zamówienia: 512345678."),
        ("hi", None, "यह ९८७६५ ४३२१० है", "ऑर्डर 9876543210 आया"),
        ("ru", None, "Это 8 (912) 345-67-89.", "Заказ № 9123456789 пришёл."),
        ("zh", None, "我的是131 2345 6789。", "订单号：13123456789"),
        ("en", "SG", "It is 8123 4567.", "Order 81234567 came."),
        ("de", None, "Es ist 030 12345678.", "Es sind 8912345678."),
    ],
)
def test_national_numbers_go_by_the_language_or_the_region(language, region, phone, harmless):
    assert personal_kinds(pl.Series([phone, harmless]), language, region).to_list() == ["phone", None]
