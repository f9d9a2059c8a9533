import pytest

from walktalk.errors import WalktalkError


def lines(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("river,mouth,continent / Nile,Cairo,Africa / Po,Venice,Europe", ("Po", "mouth", "Venice")),
        ("Country,Capital,Currency / Peru,Lima,Sol / Japan,Tokyo,Yen", ("Japan", "Currency", "Yen")),
        ("Peak,Metres,Range / Eiger,3967,Alps", ("Eiger", "Metres", "3967")),
        ("Peak,Range,Metres / Eiger,Alps,3967 / Dom,Alps,4545 / K2,Karakoram,8611", ("Dom", "Range", "Alps")),
        ("name,colour,taste / fig,purple,sweet / lime,green,sour", ("fig", "taste", "sweet")),
        ("cook,dish,oven / Ann,Pie,Gas / Ann,Tart,Gas / Bob,Pie,Wood", ("Bob", "oven", "Wood")),
        ("Land,2019,2020 / Peru,2020,7 / Chile,5,2020", ("Chile", "2019", "5")),
        ("name,capital / Peru,Lima", ("Peru", "capital", "Lima")),
    ],
)
def test_a_header_over_entities_is_a_wide_table(read, facts, caplog, text, fact):
    assert fact in facts(read(lines(text)))
    assert caplog.text == ""


@pytest.mark.parametrize(
    "text",
    [
        "Ponyo,director,Miyazaki / Akira,year,1988 / Alien,year,1979",
        "Ponyo,Director,Miyazaki / Akira,Director,Otomo",
        "Ponyo,Studio,Ghibli / Ghibli,City,Tokyo",
        "Ann,WORKS_AT,Norbo / Bob,LIVES_IN,Leeds / Cy,KNOWS,Di",
        "cat,eats,fish / dog,chases,ball / cow,gives,milk",
        "Up,Genre,Comedy / Akira,Year,1988 / Akira,Director,Otomo / Alien,Year,1979",
        "故宫,门票,60元 / 天坛,地址,东城区 / 天坛,电话,无",
        "1,7,2 / 3,7,4",
    ],
)
def test_triples_with_no_header_stay_triples(read, facts, text):
    assert facts(read(lines(text))) == {tuple(row.split(",")) for row in text.split(" / ")}


def test_a_header_of_other_words_over_triples_is_dropped(read, facts):
    text = "film,how,what / Ponyo,directed by,Miyazaki / Akira,set in,Tokyo"
    assert facts(read(lines(text))) == {("Ponyo", "directed by", "Miyazaki"), ("Akira", "set in", "Tokyo")}


def test_what_cannot_be_told_names_the_flags(read, facts):
    text = lines("Fluss,Quelle,Meer / Rhein,Alpen,Nordsee / Oder,Sudeten,Ostsee")
    with pytest.raises(WalktalkError, match=r"line 1: cannot tell .* --wide.* --head 1 --relation 2 --tail 3"):
        read(text)
    assert ("Oder", "Meer", "Ostsee") in facts(read(text, wide=True))
    assert len(facts(read(text, head=1, relation=2, tail=3))) == 3


@pytest.mark.parametrize("top", ["peak,range,height / ,,(m)", "Place,,Size / peak,range,height"])
def test_a_second_row_of_headings_is_no_entity(read, facts, top):
    rows = " / Eiger,Alps,3967 / Dom,Alps,4545 / K2,Karakoram,8611"
    assert facts(read(lines(top + rows))) == facts(read(lines("peak,range,height" + rows)))


def test_a_header_alone_is_no_fact(read):
    with pytest.raises(WalktalkError, match="holds no facts"):
        read("country,city,population\n")
