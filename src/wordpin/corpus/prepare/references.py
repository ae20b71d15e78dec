"""Removes the numbers that a sentence itself calls an order number, a serial number or the like.

Their digits can be those of a valid phone or card, so only the words around them tell the difference.
The words of all languages are in one list, because a corpus often mixes English terms with its own.
"""

import re

import polars as pl


def any_of(words: str) -> str:
    """Returns a pattern that matches any of the patterns in `words`.

    They are separated by white space, and a ~ stands for a space inside one.
    """
    return "(?:" + "|".join(words.split()).replace("~", " ") + ")"


# These label a number by themselves, as in "invoice 0412345678".
LABEL = any_of(r"""
    order invoice serial s/n sn p/n po ref\.? reference tracking receipt confirmation parcel package shipment
    transaction isbn(?:-1[03])? imei ean upc sku barcode rma awb waybill voucher coupon ticket claim item
    pedido factura fatura referencia referência encomenda seguimiento rastreio ordine fattura commande facture
    bestellung rechnung auftrag ordre bestilling faktura zamówieni[aeu] faktury przesyłki заказ[ау]? серийный ऑर्डर
    (?:bestell|rechnungs|serien?|sendungs|auftrags|ordre|order|faktura|sporings|referen[cs]e|referanse)(?:nummer|nr)
""")
# These need a word such as "number", since "Booking: 020 7946 0958" gives a phone.
THING = any_of("""
    booking reservation case product part model lot batch purchase return refund payment transfer
    shipping consignment job quote catalog(?:ue)? patent permit registration lottery raffle winning
""")
SHORTENED = any_of("num nos? nr nbr ref")
NUMBER_WORD = any_of(rf"numbers? {SHORTENED}\.? id code reference n[º°] № # n[uú]mero num[eé]ro nummer numer номер")
OF_KIND = rf"{NUMBER_WORD} (?:de |di )?(?:s[eé]rie|seryjny|suivi|reserva)"
CHINESE = "(?:订单|訂單|序列|快递单|运单|发票|单)(?:编?号码?|編?號)?[是为:： ]{0,2}"
NAMED = rf"(?:(?:{LABEL}|{THING})(?:[ -]?| (?:has|with) (?:the )?){NUMBER_WORD}|{OF_KIND})"
VERB = any_of("is was are were reads? says es era é è est ist lautet er to है")
JOINT = rf"[ :=#'\x22-]{{0,4}}(?:{VERB}[ :#'\x22]{{1,4}})?"
# Spaces join only short groups, so that a phone that follows a reference is not taken for a part of it.
SPACED = r"(?:[0-9]{1,4}(?: [0-9]{2,7})+|[0-9]{5}(?: [0-9]{5})+)(?: [0-9])?(?:[^0-9a-z-]|$)"
CODE = rf"(?:[a-z]{{1,4}}-?)?(?:{SPACED}|[0-9][0-9a-z]*(?:[./-][0-9a-z]+)*)"
SEVERAL = rf"(?:{LABEL}s|(?:{LABEL}|{THING}) numbers){JOINT}{CODE}(?:(?:, ?|,? ?(?:and|or) )#?{CODE})+"
ASIDE = r"(?:, | \()#?[0-9]{7,}(?:-[0-9]+)*"  # An example is "my order (0412345678)".
LABELLED = rf"(?i)\b(?:{SEVERAL}|(?:{NAMED}|{LABEL})(?:{JOINT}{CODE}|{ASIDE}))|{CHINESE}{CODE}"
# "Their reservation number is ..." and "To order: ..." give the number to call.
HOTLINE = (
    r"(?i)\b(?:(?:their|(?:call|ring|dial)(?:ed)? the) (?:order|booking|reservation|ticket) number"
    r"|(?:(?:to|phone|place (?:an|your)) order|for (?:a |your )?reference)(?:[:,]| --| is)?( ?\(?[0-9]))"
)

# Other words may come between a label and its number, but not these, which start a new clause or name something
# personal.
BREAK = any_of("and but so or if call cell mobile phone tel fax number contact line card visa account ssn social")
BETWEEN = rf"(?: (?:on|of|for) (?:my|the|this) phone|(?: (?!{BREAK}\b)[a-z']+){{1,6}})"
MAY_BE_DISTANT = re.compile(rf"serial|\b{NUMBER_WORD}(?!\w)")  # This first test is far quicker than DISTANT.
DISTANT = re.compile(
    rf"(?i)\b(?:{NAMED}|serial){BETWEEN}(?: {VERB}:?|:) #?{CODE}"
    rf"|(?<![\w+()./-])(?<![\d)] ){CODE} ?(?:is|was|as) (?:my|the|our|your) (?:{NAMED}|serial|reference)(?!\w)"
)


def with_cut_labels(texts: pl.Series, documents: pl.Series) -> pl.Series:
    """Prefixes each sentence with the label, if any, that ends the one before it.

    The sentence splitter can take the dot of "tracking no." for a sentence's end, which separates the label from its
    number.
    """
    before = texts.shift(1)
    rows = (before.str.contains(rf"(?i)(?:^| ){SHORTENED}\.$") & (documents == documents.shift(1))).arg_true()
    labels = before.gather(rows).str.extract(rf"(?i)\b((?:{LABEL}|{THING}) {SHORTENED}\.|ref\.)$").fill_null("")
    return texts.clone().scatter(rows, labels + " " + texts.gather(rows))


def without_labelled(texts: pl.Series) -> pl.Series:
    """Removes each number that directly follows its label. Most do, and polars finds them quickly."""
    return texts.str.replace_all(HOTLINE, "call ${1}").str.replace_all(LABELLED, " it, ")


def without_distant(text: str) -> str:
    """Removes the numbers in "the serial number on the box is ..." and "... is my order number"."""
    return DISTANT.sub(" it, ", text) if MAY_BE_DISTANT.search(text.lower()) else text
