"""The English words that any conversation is made of, whatever it is about."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _set("the a an")
PERSONAL = _set("he him his she her hers")
IMPERSONAL = _set("it its")
PRONOUNS = PERSONAL | IMPERSONAL | _set("they them their theirs this that these those there one ones")
AGAIN = _set("else other others another more besides")
INTERJECTIONS = _set("""
    yes yeah yep yup no nope nah ok okay oh ah aw hm hmm hmmm um umm uh wow hey hi hello bye goodbye thanks thank thx
    please sorry welcome sure well alright cheers lol haha ha greetings howdy
""")
# Adverbs that may close any sentence: "I saw the film yesterday".
TRAILING = _set("""
    today tonight tomorrow yesterday now again too also already yet soon later once before first next last here there
    instead anyway though then together often sometimes
""")
# The irregular past tenses whose participle, which is how relations are named, has another stem.
PARTICIPLES = {
    "wrote": "written",
    "sang": "sung",
    "drew": "drawn",
    "drove": "driven",
    "spoke": "spoken",
    "grew": "grown",
    "flew": "flown",
    "ran": "run",
    "chose": "chosen",
    "began": "begun",
}
# Words that open a question, even one without its question mark.
ASKING = _set("""
    who whom whose whos what whats which when where why how is are was were do does did list name show give tell find
""")
# Words that a question may gain or lose and still ask the same.
FILLERS = ARTICLES | _set("""
    what which who whom whats whos s is are was were be do does did has have had of in on at for there that
    so ok okay hi hey please can could would you me us i we want need tell show give list find know
""")
# Words that narrow, rank or count, so that no plain look-up answers a question that has one.
QUALIFYING = _set("""
    not t no never without except besides else other than more less fewer most least before after since until over under
    above below between first last average total
""")
FUNCTION = (
    ARTICLES
    | PRONOUNS
    | INTERJECTIONS
    | _set("""
    i me my mine myself you your yours yourself we us our ours himself herself itself themselves
    who whom whose what which when where why how whatever whoever
    am is are was were be been being do does did done doing have has had having can cannot could will would shall should
    may might must s t d m ll re ve don doesn didn isn aren wasn weren haven hasn hadn couldn wouldn shouldn
    im ive dont didnt doesnt cant isnt thats whats whos youre
    and or but nor so if then than because as while though although unless until since whether
    of in on at to for from by with without about above across after against along among around before behind below
    beside besides between beyond down during except inside into like near off onto out outside over past per through
    toward towards under up upon within
    not all any some none each every either neither both few many much more most less least other others another such
    same several enough else own anything something nothing everything anyone someone everyone anybody somebody nobody
    everybody anywhere somewhere here now again also always never ever often sometimes already still yet just only
    even too very really quite rather pretty almost maybe perhaps actually probably definitely absolutely certainly
    exactly indeed anyway however instead away back once soon later ago together
""")
)
EVERYDAY = FUNCTION | _set("""
    ask asked appreciate believe call called care check come comes came enjoy enjoyed feel felt find found forget forgot
    get gets got getting give gave given go goes going gone went guess happen happened hate hear heard help helped
    helpful hope keep know knows knew known learn let liked likes list listen look looking looks love loved loves make
    makes made mean meant mind name named names need prefer put read reading recommend recommendation recommendations
    remember say said see seen saw seem seems show sound sounds start stop suggest suggestion suggestions take taken
    talk tell told think thinking thought try understand use used wait want wanted wanna watch watched watching wish
    wonder work works
    amazing awesome awful bad best better big cool different excellent familiar famous fantastic favorite favourite fine
    fun funny glad good great happy interested interesting last little long lovely new next nice old perfect ready real
    right similar true wonderful wrong first second two three
    afternoon bit day days evening fan friend guy idea info information kind lot lots man moment morning night part
    people person problem question sort stuff thing things time times today tomorrow tonight type way week weekend year
    years yesterday
""")
