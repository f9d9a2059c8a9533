"""One fact, said from each end."""

import pytest

from walktalk.talk.english import Wording

# relation | H to T | T back to the heads H and I
SHAPES = """
directed by | H was directed by T. | T directed H and I.
written_by | H was written by T. | T wrote H and I.
Owned By | H is owned by T. | T owns H and I.
co-founded by | H was co-founded by T. | T co-founded H and I.
written/directed by | H was written or directed by T. | T wrote or directed H and I.
has been acquired by | H was acquired by T. | T acquired H and I.
/film/film/edited_by | H was edited by T. | T edited H and I.
born in | H was born in T. | H and I were born in T.
spoken in | H is spoken in T. | H and I are spoken in T.
is_located_in_country | H is located in T. | H and I are located in T.
formerly known as | H was formerly known as T. | H and I were formerly known as T.
is used to treat | H is used to treat T. | H and I are used to treat T.
ACTED_IN | H acted in T. | H and I acted in T.
grew up in | H grew up in T. | H and I grew up in T.
WROTE | H wrote T. | H and I wrote T.
starred_actors | H starred T. | H and I starred T.
starring | H stars T. | H and I star T.
award won | H won the award T. | H and I won the award T.
languages spoken | H speaks T. | H and I speak T.
owns | H owns T. | H and I own T.
reports to | H reports to T. | H and I report to T.
http://schema.org/worksFor | H works for T. | H and I work for T.
shares border with | H shares a border with T. | H and I share a border with T.
increases risk of | H increases the risk of T. | H and I increase the risk of T.
BELONGS_TO_CATEGORY | H belongs to the category T. | H and I belong to the category T.
may_treat | H may treat T. | H and I may treat T.
does not contain | H does not contain T. | H and I do not contain T.
hasGenre | H has the genre T. | H and I have the genre T.
HAS_CEO | The CEO of H is T. | T is the CEO of H and I.
has part(s) | T is part of H. | T is part of H and I.
has effect on | H has an effect on T. | H and I have an effect on T.
is part of | H is part of T. | H and I are part of T.
member of | H is a member of T. | H and I are members of T.
member of political party | H is a member of the political party T. | H and I are members of the political party T.
risk factor for | H is a risk factor for T. | H and I are risk factors for T.
owner of | H is the owner of T. | The owners of T are H and I.
music by | The music of H is by T. | The music of H and I is by T.
in_language | H is in T. | H and I are in T.
inAlbum | H is in the album T. | H and I are in the album T.
capital | The capital of H is T. | T is the capital of H and I.
author | The author of H is T. | T wrote H and I.
sibling | T is a sibling of H. | T is a sibling of H and I.
cast | T is in the cast of H. | T is in the cast of H and I.
side effects | The side effects of H include T. | T is among the side effects of H and I.
Price (USD) | The price (USD) of H is T. | T is the price (USD) of H and I.
head of government | The head of government of H is T. | T is the head of government of H and I.
dbo:birthPlace | H was born in T. | H and I were born in T.
compatible with | H is compatible with T. | H and I are compatible with T.
larger than | H is larger than T. | H and I are larger than T.
owl:sameAs | H is the same as T. | H and I are the same as T.
cares for | H cares for T. | H and I care for T.
pollinates | H pollinates T. | H and I pollinate T.
grazes_in | H grazes in T. | H and I graze in T.
backsUpTo | H backs up to T. | H and I back up to T.
catalyst for | H is a catalyst for T. | H and I are catalysts for T.
cause of death | The cause of death of H is T. | T is the cause of death of H and I.
latest version | The latest version of H is T. | T is the latest version of H and I.
门票 | H · 门票: T. | H and I · 门票: T.
P31 | H has T listed under "P31". | H and I have T listed under "P31".
réalisé par | H has T listed under "réalisé par". | H and I have T listed under "réalisé par".
ist_Teil_von | H has T listed under "ist Teil von". | H and I have T listed under "ist Teil von".
author of book | H has T listed under "author of book". | H and I have T listed under "author of book".
"""


@pytest.mark.parametrize("row", SHAPES.strip().splitlines())
def test_a_shape_reads_in_both_directions(row):
    relation, forward, backward = row.split(" | ")
    assert Wording().say([[("H", relation, "T")]]) == forward
    assert Wording().say([[("T", f"~{relation}", head)] for head in "HI"]) == backward


@pytest.mark.parametrize(
    ("relation", "tail", "sentence"),
    [
        ("is-a", "owl", "H is an owl."),
        ("IS_A", "university", "H is a university."),
        ("rdf:type", "MRI scanner", "H is an MRI scanner."),
        ("isA", "a dog", "H is a dog."),
        ("vegan", "true", "H is vegan."),
        ("vegan", "False", "H is not vegan."),
        ("is_admin", "1", "H is an admin."),
        ("has_pool", "no", "H does not have a pool."),
        ("in_stock", "yes", "H is in stock."),
        ("can_fly", "false", "H cannot fly."),
        ("wifi", "true", 'H has "wifi" listed as true.'),
        ("performed by", "Yes", "H was performed by Yes."),
        ("country", "NO", "The country of H is NO."),
        ("founded", "Acme", "H founded Acme."),
        ("founded", "1999", "H was founded in 1999."),
        ("directed", "1917", "H directed 1917."),
        ("date of death", "1999-01-02", "H died on 1999-01-02."),
        ("release_year", "2001", "H was released in 2001."),
        ("numberOfEmployees", "50", "H has 50 employees."),
        ("bedrooms", "1", "H has 1 bedroom."),
        ("weighs", "940", "H weighs 940."),
        ("length_km", "2850", "The length of H is 2850 km."),
        ("Height (cm)", "110", "The height of H is 110 cm."),
        ("Cooking time (in Minutes)", "45", "The cooking time of H is 45 minutes."),
        ("Population (2020)", "5000", "The population (2020) of H is 5000."),
        ("Goals (2020)", "12", "H has 12 goals (2020)."),
        ("Released (US)", "1999", "H was released in 1999 (US)."),
        ("Height (cm)", "4 ft", "The height (cm) of H is 4 ft."),
        ("height cm", "90 cm", "The height of H is 90 cm."),
        ("cooking time in minutes", "20", "The cooking time of H is 20 minutes."),
        ("sick days", "3", "H has 3 sick days."),
        ("Units Sold", "500", "H sold 500 units."),
    ],
)
def test_the_value_shapes_the_sentence(relation, tail, sentence):
    assert Wording().say([[("H", relation, tail)]]) == sentence
